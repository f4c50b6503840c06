// Calls to the server's operations.

import { parseJson } from "./json.js";
import { askForToken, credentials } from "./sign-in.js";

const failure = (code, message) => Object.assign(new Error(message), { code });

// The page's reads all belong to this trace, which tells them from the work of agents.
const ownTrace = "da5b0a2dda5b0a2dda5b0a2dda5b0a2d";
const traceparent = `00-${ownTrace}-0000000000000001-00`;

export const isOwnRead = ({ type, trace_id, counts }) =>
  trace_id === ownTrace && (type !== "write" || Object.keys(counts).join() === "event");

async function send(path, options) {
  const response = await fetch(`v1/${path}`, {
    ...options,
    headers: { ...credentials(), "Content-Type": "application/json" },
  }).catch((error) => {
    const code = error.name === "TimeoutError" ? "timeout" : "unavailable";
    throw failure(code, "The server does not answer.");
  });
  if (response.status === 401) askForToken();
  const reply = await response
    .text()
    .then(parseJson)
    .catch(() => ({}));
  if (reply.ok) return reply;
  throw failure(
    reply.error?.code ?? "unavailable",
    reply.error?.message ?? `The server answered with status ${response.status}.`,
  );
}

export const call = (operation, request = {}, signal = undefined) =>
  send(operation, { method: "POST", body: JSON.stringify({ ...request, traceparent }), signal });

export const write = (operation, request) =>
  send(operation, { method: "POST", body: JSON.stringify(request) });

export const about = () => send("about", {});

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

const mostRemembered = 5000;
const known = new Map();

/** As `call`, from a cache that lasts until something is removed. */
export function remembered(operation, request) {
  const key = JSON.stringify([operation, request]);
  if (!known.has(key)) {
    if (known.size === mostRemembered) known.delete(known.keys().next().value);
    const reply = call(operation, request);
    known.set(key, reply);
    reply.catch(({ code }) => ["not_found", "denied"].includes(code) || known.delete(key));
  }
  return known.get(key);
}

/** The items with these ids. One that cannot be read has only `id` and `gone`. */
export const itemsOf = (bank, ids) =>
  Promise.all(
    ids.map(
      async (id) =>
        (await remembered("get", { bank, id }).catch(orNull))?.item ?? { id, gone: true },
    ),
  );

/** A superseded, retracted or expired item, or null. Only an admin may read one. */
export const hiddenItem = (bank, id) =>
  remembered("get", { bank, id, include_hidden: true }).then(
    ({ item }) => item,
    (error) => (error.code === "denied" ? null : orNull(error)),
  );

export const dropCachedItems = () => known.clear();
