// Both versions of the `ai` package, each with its own mock model that follows a script.

import assert from "node:assert/strict";
import * as ai7 from "ai";
import { MockLanguageModelV4 } from "ai/test";
import * as ai6 from "ai6";
import { MockLanguageModelV3 } from "ai6/test";
import type { Middleware } from "../src/ai-sdk/middleware.ts";
import type { Message, Params, Part } from "../src/ai-sdk/shapes.ts";

export type Sdk = typeof ai7;
export type Script = (params: Params, call: number) => Part[] | Promise<Part[]>;

// The tests use what the two share, under the types of version 7. The package's test checks both.
export const versions = [
  { name: "ai 7", ai: ai7, Mock: MockLanguageModelV4 },
  {
    name: "ai 6",
    ai: ai6 as unknown as Sdk,
    Mock: MockLanguageModelV3 as unknown as typeof MockLanguageModelV4,
  },
];

export const says = (text: string): Part => ({ type: "text", text });

let calls = 0;
export function uses(toolName: string, input: object | string): Part {
  const text = typeof input === "string" ? input : JSON.stringify(input);
  return { type: "tool-call", toolCallId: `call${++calls}`, toolName, input: text };
}

/** Gives these replies in turn. */
export function inTurn(...replies: Part[][]): Script {
  return (_, call) => replies[call] ?? assert.fail("the model was called once too often");
}

export function tokensOf({ prompt, tools }: Params): number {
  return Math.ceil(JSON.stringify([prompt, tools]).length / 4.5);
}

function piecesOf(part: Part, index: number): Part[] {
  const { type, text, providerMetadata } = part;
  if (type === "tool-call") {
    const id = part.toolCallId;
    const { toolName, providerExecuted } = part;
    return [
      { type: "tool-input-start", id, toolName, providerExecuted },
      { type: "tool-input-delta", id, delta: part.input },
      { type: "tool-input-end", id },
      part,
    ];
  }
  if (typeof text !== "string") return [part];
  const id = String(index);
  return [
    { type: `${type}-start`, id },
    ...text.split(/(?<=[.,] )/).map((delta) => ({ type: `${type}-delta`, id, delta })),
    { type: `${type}-end`, id, providerMetadata },
  ];
}

export function scripted(
  version: (typeof versions)[number],
  middleware: Middleware,
  script: Script,
) {
  const requests: Params[] = [];
  async function answer(params: Params) {
    const content = await script(params, requests.push(params) - 1);
    const hasCall = content.some((part) => part.type === "tool-call" && !part.providerExecuted);
    return {
      content,
      warnings: [],
      finishReason: { unified: hasCall ? "tool-calls" : "stop", raw: undefined },
      usage: { inputTokens: { total: tokensOf(params) }, outputTokens: { total: 7 } },
    };
  }
  async function doStream(params: Params) {
    const { content, warnings, ...finish } = await answer(params);
    const chunks = [
      { type: "stream-start", warnings },
      ...content.flatMap(piecesOf),
      { type: "finish", ...finish },
    ];
    const pace = { initialDelayInMs: null, chunkDelayInMs: null };
    return { stream: version.ai.simulateReadableStream({ chunks, ...pace }) };
  }
  // It takes every URL as it is, so that the SDK downloads none.
  const supportedUrls = { "*/*": [/./] };
  const mock = new version.Mock({ doGenerate: answer, doStream, supportedUrls } as never);
  return { model: version.ai.wrapLanguageModel({ model: mock, middleware }), requests };
}

export function partsOf(message: Message | undefined): Part[] {
  const content = message?.content ?? [];
  return typeof content === "string" ? [says(content)] : content;
}

/** One line for each message, such as `assistant: Hello + memory_recall()`. */
export function outline(messages: readonly object[] | undefined): string[] {
  const shown = (part: Part) => {
    if (part.type === "tool-call") return `${part.toolName}()`;
    if (part.type === "tool-result") return `${part.toolName} result`;
    return part.type === "text" ? part.text : part.type;
  };
  return (messages as Message[]).map(
    (each) => `${each.role}: ${partsOf(each).map(shown).join(" + ")}`,
  );
}

/** What every provider demands: the message after a call answers it, and nothing else. */
export function assertCallsAreAnswered(prompt: Message[]): void {
  const ids = (message: Message | undefined, type: string) =>
    partsOf(message).flatMap((part) => (part.type === type ? [part.toolCallId] : []));
  for (let index = 0; index <= prompt.length; index++) {
    const results = ids(prompt[index], "tool-result");
    assert.deepEqual(results.sort(), ids(prompt[index - 1], "tool-call").sort());
    if (results.length > 0) assert.equal(prompt[index]?.role, "tool");
  }
  assert.doesNotMatch(JSON.stringify(prompt), /providerExecuted|"memactor":/);
}
