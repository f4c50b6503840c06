// The server's event stream. EventSource cannot send a token, so this reads it with fetch.

import { askForToken, credentials, signedOut } from "./sign-in.js";

async function* messages(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  let message = {};
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split(/\r?\n/);
    rest = lines.pop();
    for (const line of lines) {
      const [, name, value] = line.match(/^([^:]*):? ?(.*)$/s);
      if (name) message[name] = value;
      if (line) continue;
      yield message;
      message = {};
    }
  }
}

const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

const nextVisibilityChange = () =>
  new Promise((resume) => document.addEventListener("visibilitychange", resume, { once: true }));

/** Follows the stream until the token is refused, resuming after each break. */
export async function follow({ onEvent, onConnection }) {
  let lastId = null;
  let failures = 0;
  let connection;
  // A browser allows six connections to a server, and hidden tabs would use them all up.
  document.addEventListener("visibilitychange", () => document.hidden && connection?.abort());
  while (!signedOut()) {
    while (document.hidden) await nextVisibilityChange();
    connection = new AbortController();
    try {
      const response = await fetch("v1/events", {
        headers: { ...credentials(), ...(lastId && { "Last-Event-ID": lastId }) },
        cache: "no-store",
        signal: connection.signal,
      });
      if (response.status === 401) askForToken();
      if (response.status === 400) lastId = null;
      if (response.ok) {
        failures = 0;
        onConnection(true);
        for await (const { id, data } of messages(response.body)) {
          lastId = id ?? lastId;
          if (data) onEvent(JSON.parse(data));
        }
      }
    } catch (error) {
      // Fetch reports a broken connection as a TypeError.
      if (!["TypeError", "AbortError"].includes(error.name)) reportError(error);
    }
    connection.abort();
    onConnection(false);
    await pause(Math.min(500 * 2 ** failures++, 5000));
  }
}
