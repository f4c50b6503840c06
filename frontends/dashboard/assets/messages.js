// Reads messages in any provider's format, and compares one prompt with another.

import { textOf } from "./format.js";

export const roleOf = (message) => message.role ?? message.type ?? "message";

/** A message's words and tool calls. A part of any other kind is given as its JSON. */
export function messageText(part) {
  if (part === null || part === undefined) return "";
  if (Array.isArray(part)) return part.map(messageText).filter(Boolean).join("\n");
  if (typeof part.text === "string") return part.text;
  const called = part.function ?? part.functionCall ?? part;
  const given = called.arguments ?? called.args ?? called.input;
  if (called.name && given !== undefined) return `${called.name}(${textOf(given)})`;
  return (
    messageText([part.content, part.parts, part.output, part.tool_calls].filter(Boolean)) ||
    textOf(part)
  );
}

const cacheMarks = ["cache_control", "prompt_cache_breakpoint"];

// A cache mark moves on each turn, and makes a block of plain text, without ending the prefix.
const identity = (value) =>
  JSON.stringify({ content: value }, (name, each) => {
    if (cacheMarks.includes(name)) return undefined;
    const lone = name === "content" && Array.isArray(each) && each.length === 1 && each[0];
    return lone?.type === "text" ? lone.text : each;
  });

/**
 * Compares the prompt `now` with the one `before`: how many messages start both, which of `now` are
 * `new` or a `changed` form of an earlier turn, and how many of `before` were dropped.
 */
export function compare(before, now) {
  const [old, fresh] = [before, now].map(({ messages }) => messages.map(identity));
  const systemChanged = identity(before.system) !== identity(now.system);
  let shared = 0;
  while (!systemChanged && shared < fresh.length && fresh[shared] === old[shared]) shared++;
  const turnAt = ({ origins }, place) => origins[place].ids[0];
  const unmatched = new Map(old.map((text, place) => [turnAt(before, place) ?? text, text]));
  const states = fresh.map((text, place) => {
    const key = turnAt(now, place) ?? text;
    const earlier = unmatched.get(key);
    unmatched.delete(key);
    if (place < shared || earlier === text) return null;
    return earlier ? "changed" : "new";
  });
  return { shared, systemChanged, states, dropped: unmatched.size };
}
