// The application sees the memory's tools as tools that the provider runs, so the SDK keeps their
// calls and results inside one assistant message. To the model and the store they are ordinary.

import type { Message, Part } from "./shapes.ts";

/** A call as the application gets it. `round` says which calls the model made together. */
export function shownCall(call: Part, round: number, isLast: boolean): Part {
  const providerMetadata = { ...call.providerMetadata, memactor: { round, isLast } };
  return { ...call, providerExecuted: true, dynamic: true, providerMetadata };
}

export function shownResult(call: Part, result: string, isError: boolean): Part {
  const { toolCallId, toolName } = call;
  const marks = { providerExecuted: true, dynamic: true, ...(isError && { isError }) };
  return { type: "tool-result", toolCallId, toolName, result, ...marks };
}

function parsedInput(input: unknown): unknown {
  try {
    const parsed: unknown = JSON.parse(String(input));
    return typeof parsed === "object" && parsed !== null ? parsed : {};
  } catch {
    return {};
  }
}

function outputOf({ result: value, isError }: Part): object {
  if (isError) return { type: "error-json", value };
  return { type: typeof value === "string" ? "text" : "json", value };
}

function promptPartsOf(part: Part): Part[] {
  const { type, toolCallId, toolName, providerExecuted, providerMetadata } = part;
  const shared = { type, providerOptions: providerMetadata };
  switch (type) {
    case "text":
      return part.text || providerMetadata ? [{ ...shared, text: part.text }] : [];
    case "reasoning":
      return [{ ...shared, text: part.text }];
    case "file":
    case "reasoning-file":
      return [{ ...shared, mediaType: part.mediaType, data: part.data }];
    case "custom":
      return [{ ...shared, kind: part.kind }];
    case "tool-call":
      return [
        { ...shared, toolCallId, toolName, providerExecuted, input: parsedInput(part.input) },
      ];
    case "tool-result":
      return part.preliminary ? [] : [{ ...shared, toolCallId, toolName, output: outputOf(part) }];
    default:
      return [];
  }
}

/** The message that the SDK makes of a reply, and sends back with the next prompt. */
export function messageOf(content: Part[]): Message & { content: Part[] } {
  return { role: "assistant", content: content.flatMap(promptPartsOf) };
}

function ordinary(part: Part): Part {
  const { providerExecuted: _, providerOptions, ...rest } = part;
  const { memactor: __, ...options } = providerOptions ?? {};
  const output = part.output as { type: string; value: unknown } | undefined;
  if (output?.type === "error-json" && typeof output.value === "string") {
    rest.output = { ...output, type: "error-text" };
  }
  return Object.keys(options).length > 0 ? { ...rest, providerOptions: options } : rest;
}

function splitRounds(message: Message, parts: Part[], names: ReadonlySet<string>): Message[] {
  const messages: Message[] = [];
  const callIds = new Set<string | undefined>();
  let said: Part[] = [];
  let results: Part[] = [];
  let current: Record<string, unknown> | undefined;
  for (const part of parts) {
    if (part.type === "tool-result" && callIds.has(part.toolCallId)) {
      results.push(ordinary(part));
      continue;
    }
    const isOwn =
      part.type === "tool-call" && part.providerExecuted && names.has(`${part.toolName}`);
    const mark = part.providerOptions?.memactor;
    // A chat's UI messages put each result right after its call, and so ahead of the round's rest.
    const joinsRound = current?.isLast || (isOwn && mark?.round === current?.round);
    if (results.length > 0 && !joinsRound) {
      messages.push({ role: "assistant", content: said }, { role: "tool", content: results });
      [said, results] = [[], []];
    }
    if (isOwn) {
      callIds.add(part.toolCallId);
      current = mark;
    }
    said.push(isOwn ? ordinary(part) : part);
  }
  messages.push({ ...message, content: said });
  return results.length > 0 ? [...messages, { role: "tool", content: results }] : messages;
}

/** Gives each round of the tools in `names` an assistant message and a tool message. */
export function withOrdinaryCalls(prompt: Message[], names: ReadonlySet<string>): Message[] {
  const split = prompt.flatMap((message) =>
    message.role === "assistant" && Array.isArray(message.content)
      ? splitRounds(message, message.content, names)
      : [message],
  );
  const joined: Message[] = [];
  for (const message of split) {
    const last = joined.at(-1);
    if (message.role === "tool" && last?.role === "tool") {
      const content = [...(last.content as Part[]), ...(message.content as Part[])];
      joined[joined.length - 1] = { ...message, content };
    } else {
      joined.push(message);
    }
  }
  return joined;
}
