// Calls to the server's operations.

import { askForToken, credentials } from "./sign-in.js";

const failure = (code, message) => Object.assign(new Error(message), { code });

export async function call(operation, request = {}) {
  const response = await fetch(`v1/${operation}`, {
    method: "POST",
    headers: { ...credentials(), "Content-Type": "application/json" },
    body: JSON.stringify(request),
  }).catch(() => {
    throw failure("unavailable", "The server does not answer.");
  });
  if (response.status === 401) askForToken();
  const reply = await response.json().catch(() => ({}));
  if (reply.ok) return reply;
  throw failure(
    reply.error?.code ?? "unavailable",
    reply.error?.message ?? `The server answered with status ${response.status}.`,
  );
}

const ownerRefusals = new Map();

/** A token cannot become the owner's, so one refusal is remembered and polling stays quiet. */
export async function callAsOwner(operation) {
  if (ownerRefusals.has(operation)) throw ownerRefusals.get(operation);
  return call(operation).catch((error) => {
    if (["denied", "not_found", "invalid_argument"].includes(error.code))
      ownerRefusals.set(operation, error);
    throw error;
  });
}

/** For `catch`: makes a missing thing null. */
export function orNull(error) {
  if (error.code === "not_found") return null;
  throw error;
}

const known = new Map();

/** The items with these ids, from a cache. One that cannot be read has only `id` and `gone`. */
export function itemsOf(bank, ids) {
  return Promise.all(
    ids.map(async (id) => {
      const key = JSON.stringify([bank, id]);
      if (!known.has(key)) known.set(key, call("get", { bank, id }).catch(orNull));
      try {
        return (await known.get(key))?.item ?? { id, gone: true };
      } catch (error) {
        known.delete(key);
        throw error;
      }
    }),
  );
}

export const dropCachedItems = () => known.clear();
