// A prompt's JSON form, in which bytes are base64 and a URL is its text.

import type { Message, Part } from "./shapes.ts";

type Source = { type: string; data?: unknown; url?: unknown };

const CHUNK_BYTES = 0x6000;

function base64Of(bytes: Uint8Array): string {
  let text = "";
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
    text += btoa(
      Reflect.apply(String.fromCharCode, null, bytes.subarray(start, start + CHUNK_BYTES)),
    );
  }
  return text;
}

/** Version 3 has a file's bytes or URL in `data`, and version 4 has an object around them. */
function sourceOf(data: unknown): Source {
  if (typeof data !== "string") return data as Source;
  // Base64 has no colon.
  return /^[a-z][a-z\d+.-]{0,30}:/i.test(data)
    ? { type: "url", url: data }
    : { type: "data", data };
}

/** Takes a prompt to JSON, and gives the prompt that comes back the same kinds of object. */
export class Attachments {
  readonly #bytes = new Map<string, Uint8Array>();
  readonly #texts = new Map<Uint8Array, string>();
  readonly #wrapsData: boolean;

  constructor(specificationVersion: string) {
    this.#wrapsData = specificationVersion !== "v3";
  }

  toJson(messages: Message[]): Message[] {
    return this.#plain(messages) as Message[];
  }

  restore(messages: Message[]): Message[] {
    return messages.map((message) =>
      typeof message.content === "string"
        ? message
        : { ...message, content: message.content.map((part) => this.#restored(part)) },
    );
  }

  #plain(value: unknown): unknown {
    // A text that was cut with `slice` may end in half a character, which is not UTF-8.
    if (typeof value === "string") return value.toWellFormed();
    if (typeof value === "number" && !Number.isFinite(value)) return null;
    if (typeof value !== "object" || value === null) return value;
    if (value instanceof Uint8Array) {
      const text = this.#texts.get(value) ?? base64Of(value);
      this.#texts.set(value, text);
      this.#bytes.set(text, value);
      return text;
    }
    if ("toJSON" in value && typeof value.toJSON === "function") return this.#plain(value.toJSON());
    if (Array.isArray(value)) return value.map((each) => this.#plain(each));
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, this.#plain(each)]));
  }

  #restored(part: Part): Part {
    const output = part.output as { type: string; value: Part[] } | undefined;
    if (part.type === "tool-result" && output?.type === "content") {
      const value = output.value.map((each) => this.#restored(each));
      return { ...part, output: { ...output, value } };
    }
    if ((part.type !== "file" && part.type !== "reasoning-file") || !part.data) return part;
    const source = { ...sourceOf(part.data) };
    if (typeof source.url === "string") source.url = new URL(source.url);
    if (typeof source.data === "string") source.data = this.#bytes.get(source.data) ?? source.data;
    return { ...part, data: this.#wrapsData ? source : (source.url ?? source.data ?? source) };
  }
}
