import assert from "node:assert/strict";
import { describe, test } from "node:test";
import type { ModelMessage, UIMessage } from "ai";
import { z } from "zod";
import { type MiddlewareOptions, memactorMiddleware } from "../src/ai-sdk/middleware.ts";
import type { Part } from "../src/ai-sdk/shapes.ts";
import { Memactor } from "../src/index.ts";
import {
  assertCallsAreAnswered,
  inTurn,
  outline,
  partsOf,
  type Script,
  type Sdk,
  says,
  scripted,
  tokensOf,
  uses,
  versions,
} from "./scripted-model.ts";
import { collect, serve } from "./support.ts";

const { server, memory } = await serve();

const PIXEL = Uint8Array.from(
  Buffer.from(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
    "base64",
  ),
);

type Settings = Partial<Parameters<Sdk["generateText"]>[0]>;

let banks = 0;

/** An application on a new bank. `syncs` holds each request to `sync`, with its reply. */
function application(
  version: (typeof versions)[number],
  streams: boolean,
  script: Script,
  options: MiddlewareOptions = {},
) {
  const { ai } = version;
  const scope = { bank: `app-${++banks}`, session: "s" };
  const syncs: Record<string, unknown>[] = [];
  const warnings: string[] = [];
  const client = new Memactor({
    url: server.url,
    token: server.token,
    async fetch(url, init) {
      const response = await fetch(url, init);
      if (url.endsWith("/sync")) {
        syncs.push({ ...JSON.parse(`${init.body}`), ...(await response.clone().json()) });
      }
      return response;
    },
  });
  const onWarning = (message: string) => void warnings.push(message);
  const middleware = memactorMiddleware(client, { ...scope, onWarning, ...options });
  const { model, requests } = scripted(version, middleware, script);

  async function ask(prompt: string | ModelMessage[], settings: Settings = {}) {
    const request = { model, prompt, stopWhen: ai.stepCountIs(60), ...settings } as never;
    const result = streams
      ? ai.streamText({ ...(request as Parameters<Sdk["streamText"]>[0]), onError() {} })
      : await ai.generateText(request);
    for await (const part of "fullStream" in result ? result.fullStream : []) {
      if (part.type === "error") throw part.error;
    }
    const said = (await result.responseMessages) ?? (await result.response).messages;
    return { text: await result.text, steps: await result.steps, said: said as ModelMessage[] };
  }
  const history = async () => (await memory.history({ ...scope, format: "ai_sdk" })).messages;
  const readings = () => syncs.map((each) => each.read_as);
  return { ...scope, model, requests, syncs, warnings, ask, history, readings };
}

const user = (content: string): ModelMessage => ({ role: "user", content });

function resultIn(part: Part | undefined): string {
  return `${(part?.output as { value?: unknown } | undefined)?.value}`;
}

for (const version of versions) {
  const { ai } = version;
  const weather = ai.tool({ inputSchema: z.object({ city: z.string() }), execute: () => "Sunny" });

  for (const streams of [false, true]) {
    const app = (script: Script, options?: MiddlewareOptions) =>
      application(version, streams, script, options);

    describe(`${version.name}, ${streams ? "streamText" : "generateText"}`, () => {
      test("a tool loop runs through a compaction, and the model reads back what was cut", async () => {
        const [budget, orders] = [5000, 24];
        const lookup = ai.tool({
          inputSchema: z.object({ order: z.string() }),
          execute: ({ order }) => {
            const scans = "Scanned at the depot. ".repeat(60);
            return `Order ${order}. ${scans}The seal is SEAL-${order}-77. ${scans}`;
          },
        });
        const { ask, requests, syncs, history, readings, warnings } = app(
          ({ prompt }, call) => {
            const thought = says(`Step ${call}. ${"I am going on with the orders. ".repeat(25)}`);
            if (call < orders) return [thought, uses("lookup", { order: `AB${call}` })];
            if (call === orders) return [uses("memory_grep", { pattern: "SEAL-AB0-" })];
            return [says(`${/SEAL-AB0-\d+/.exec(resultIn(partsOf(prompt.at(-1))[0]))}`)];
          },
          { budget },
        );
        const request = "Check every order. Never refund one.";
        const { text } = await ask(request, { system: "You audit.", tools: { lookup } });

        assert.equal(text, "SEAL-AB0-77");
        const beforeSearch = JSON.stringify(requests[orders]?.prompt);
        assert.match(beforeSearch, /<summary id=/);
        assert.match(beforeSearch, new RegExp(`SEAL-AB${orders - 1}-77`));
        assert.doesNotMatch(beforeSearch, /SEAL-AB0-77/);
        for (const sent of requests) {
          assert.ok(tokensOf(sent) <= budget);
          assert.equal(outline(sent.prompt)[0], "system: You audit.");
          assert.ok(JSON.stringify(sent.prompt).includes(request));
          assertCallsAreAnswered(sent.prompt);
        }
        assert.deepEqual(readings().slice(1), Array(orders + 1).fill("continued"));
        assert.deepEqual(
          syncs.map((each) => each.reported_tokens),
          [null, ...requests.slice(0, -1).map(tokensOf)],
        );
        const stored = outline(await history());
        assert.equal(stored.length, 2 + 2 * (orders + 1) + 1);
        assert.equal(stored.at(-1), "assistant: SEAL-AB0-77");
        assert.deepEqual(warnings, []);
      });

      test("the memory's tools need no code, and their rounds come back as ordinary turns", async () => {
        const providerMetadata = { google: { thoughtSignature: "sig" } };
        const { ask, bank, requests, history, readings } = app(
          inTurn(
            [
              says("Saving. "),
              { ...uses("memory_save_note", { content: "Mia likes tea" }), providerMetadata },
              uses("memory_subjects", ""),
            ],
            [uses("memory_recall", { query: "tea" })],
            [says("Saved it.")],
            [says("Welcome.")],
          ),
        );
        const first = await ask("Remember her drink.", { stopWhen: ai.stepCountIs(1) });
        assert.equal(first.text, "Saving. Saved it.");
        assert.equal(first.steps[0]?.finishReason, "stop");
        assert.equal(first.steps[0]?.usage.outputTokens, 21);
        assert.match(`${first.steps[0]?.toolResults[2]?.output}`, /Mia likes tea/);
        assert.equal((await memory.list({ bank, kind: "note" })).items.length, 1);

        await ask([user("Remember her drink."), ...first.said, user("Thanks.")]);
        const turns = [
          "user: Remember her drink.",
          "assistant: Saving.  + memory_save_note() + memory_subjects()",
          "tool: memory_save_note result + memory_subjects result",
          "assistant: memory_recall()",
          "tool: memory_recall result",
          "assistant: Saved it.",
          "user: Thanks.",
        ];
        assert.deepEqual(outline(requests[3]?.prompt), turns);
        assert.deepEqual(partsOf(requests[3]?.prompt[1])[1]?.providerOptions, providerMetadata);
        assertCallsAreAnswered(requests[3]?.prompt ?? []);
        assert.deepEqual(outline(await history()), [...turns, "assistant: Welcome."]);
        assert.deepEqual(readings().slice(1), ["continued", "continued", "continued"]);
      });

      test("one reply may call the memory's tools and the application's", async () => {
        const { ask, requests, readings } = app(
          inTurn(
            [uses("memory_subjects", {}), uses("weather", { city: "Oslo" })],
            [says("Sunny.")],
          ),
        );
        assert.equal((await ask("Weather?", { tools: { weather } })).text, "Sunny.");
        assert.deepEqual(outline(requests[1]?.prompt).slice(1), [
          "assistant: memory_subjects() + weather()",
          "tool: memory_subjects result + weather result",
        ]);
        assert.equal(readings()[1], "continued");
      });

      test("the model hears of its bad arguments", async () => {
        const { ask, requests, readings } = app(
          inTurn([uses("memory_recall", {}), uses("memory_grep", '{"pat')], [says("No.")], []),
        );
        const { said } = await ask("Look.");
        await ask([user("Look."), ...said, user("Again.")]);
        const results = partsOf(requests[1]?.prompt.at(-1));
        assert.match(resultIn(results[0]), /query/);
        assert.deepEqual(
          results.map((part) => (part.output as Part).type),
          ["error-text", "error-text"],
        );
        assert.equal(readings()[2], "continued");
      });

      test("a model that keeps searching is made to answer, and is stopped if it will not", async () => {
        const { ask, requests } = app(() => [uses("memory_subjects", {})], { maxRounds: 2 });
        await ask("Search.");
        assert.deepEqual(
          requests.map((each) => each.toolChoice?.type),
          ["auto", "auto", "none"],
        );
      });

      test("bytes, URLs, reasoning and options reach the model as without the middleware", async () => {
        const providerOptions = { openai: { imageDetail: "low" } };
        const address = new URL(`${server.url}/a.png`);
        const picture = ai.tool({
          inputSchema: z.object({}),
          execute: () => ({ taken: new Date(0), url: "a:b" }),
        });
        const messages: ModelMessage[] = [
          {
            role: "user",
            content: [
              { type: "text", text: "Compare.", providerOptions },
              { type: "file", mediaType: "image/png", data: PIXEL, filename: "a.png" },
              { type: "file", mediaType: "image/png", data: address, providerOptions },
              { type: "file", mediaType: "text/plain", data: btoa("plain") },
            ],
            providerOptions,
          },
        ];
        const providerMetadata = { anthropic: { signature: "sig" } };
        const script = inTurn(
          [{ type: "reasoning", text: "Let me see.", providerMetadata }, uses("picture", {})],
          [says("Alike.")],
        );
        const { ask, requests, readings } = app(script);
        const bare = scripted(version, { specificationVersion: "v3" } as never, script);
        await ask(messages, { tools: { picture } });
        await ask(messages, { tools: { picture }, model: bare.model });
        const marked = (value: unknown) =>
          JSON.parse(
            JSON.stringify(value, function (key, each) {
              const kind = [URL, Uint8Array].find((type) => this[key] instanceof type);
              return kind ? `${kind.name} ${this[key]}` : each;
            }),
          );
        assert.match(JSON.stringify(marked(requests[1]?.prompt)), /Uint8Array 137,80.*URL http/);
        assert.deepEqual(marked(requests[1]?.prompt), marked(bare.requests[1]?.prompt));
        assert.equal(readings()[1], "continued");
      });

      test("a tool that the provider runs stays the provider's, and its count is not reported", async () => {
        const search = { ...uses("search", { q: "tea" }), providerExecuted: true, dynamic: true };
        const found = { ...search, type: "tool-result", result: [{ title: "Tea" }] };
        const { ask, requests, syncs } = app(inTurn([search, found, says("Found.")], []));
        const { said } = await ask("Search.");
        await ask([user("Search."), ...said, user("More.")]);
        assert.equal(
          outline(requests[1]?.prompt)[1],
          "assistant: search() + search result + Found.",
        );
        assert.deepEqual([syncs[1]?.read_as, syncs[1]?.reported_tokens], ["continued", null]);
      });

      test("a call that waits for approval goes on once it has it", async () => {
        const tools = { weather: { ...weather, needsApproval: true } };
        const script = inTurn([uses("weather", { city: "Oslo" })], [says("Sunny.")]);
        const { ask, requests, readings } = app(script);
        const { said, steps } = await ask("Weather?", { tools });
        const request = steps[0]?.content.find((part) => part.type === "tool-approval-request");
        const approvalId = `${request?.approvalId}`;
        const content = [{ type: "tool-approval-response", approvalId, approved: true } as const];
        await ask([user("Weather?"), ...said, { role: "tool", content }], { tools });
        assert.equal(resultIn(partsOf(requests[1]?.prompt.at(-1))[0]), "Sunny");
        assert.equal(readings()[1], "continued");
      });

      test("with append, the application sends only the new message", async () => {
        const turn = () => [
          [uses("memory_subjects", {})],
          [uses("weather", { city: "Oslo" }), uses("memory_subjects", {})],
          [says("Sunny.")],
        ];
        const { ask, history, requests } = app(inTurn(...turn(), ...turn()), { mode: "append" });
        const providerOptions = { anthropic: { cacheControl: { type: "ephemeral" } } };
        const system = { role: "system", content: "Be brief.", providerOptions } as const;
        await ask("Now?", { system, tools: { weather } });
        await ask("Now?", { system, tools: { weather } });
        const turns = [
          "user: Now?",
          "assistant: memory_subjects()",
          "tool: memory_subjects result",
          "assistant: weather() + memory_subjects()",
          "tool: memory_subjects result + weather result",
          "assistant: Sunny.",
        ];
        const all = ["system: Be brief.", ...turns, ...turns];
        assert.deepEqual(outline(await history()), all.slice(1));
        assert.deepEqual(outline(requests[5]?.prompt), all.slice(0, -1));
        assert.deepEqual(requests[5]?.prompt[0], system);
      });

      test("a failure of the model reaches the application, and the retry stores nothing twice", async () => {
        const { ask, history } = app(
          (_, call) => {
            const failure = { message: "busy", url: "", requestBodyValues: {}, isRetryable: true };
            const responseHeaders = { "retry-after-ms": "1" };
            if (call === 0 || (call === 2 && !streams)) {
              throw new ai.APICallError({ ...failure, responseHeaders });
            }
            if (call === 1) return [uses("memory_subjects", {})];
            throw new RangeError("the model is away");
          },
          { mode: "append" },
        );
        await assert.rejects(ask("Hello."), /the model is away/);
        assert.deepEqual(outline(await history()), [
          "user: Hello.",
          "assistant: memory_subjects()",
          "tool: memory_subjects result",
        ]);
      });
    });
  }

  describe(version.name, () => {
    const app = (script: Script, options?: MiddlewareOptions) =>
      application(version, false, script, options);

    test("a chat's UI messages continue the stored history", async () => {
      const { model, requests, readings } = app(
        inTurn(
          [says("Looking."), uses("memory_subjects", {}), uses("memory_recall", {})],
          [uses("memory_subjects", {})],
          [says("And."), uses("memory_subjects", {}), uses("weather", { city: "Oslo" })],
          [says("Sunny.")],
          [says("Welcome.")],
        ),
      );
      const chat: UIMessage[] = [];
      for (const text of ["Weather?", "Thanks."]) {
        chat.push({ id: text, role: "user", parts: [{ type: "text", text }] });
        const messages = await ai.convertToModelMessages(chat);
        const settings = { tools: { weather }, stopWhen: ai.stepCountIs(5) };
        const stream = ai.streamText({ model, messages, ...settings }).toUIMessageStream();
        const states = await collect(ai.readUIMessageStream({ stream, terminateOnError: true }));
        chat.push(JSON.parse(JSON.stringify(states.at(-1))));
      }
      assert.deepEqual(outline(requests[4]?.prompt).slice(0, -2), outline(requests[3]?.prompt));
      assert.deepEqual(readings().slice(1), Array(4).fill("continued"));
    });

    test("a call names its own session, and recall brings in what another session said", async () => {
      const { ask, requests } = app(() => [says("Fine.")], { session: undefined, recall: {} });
      const inSession = (session: string) => ({ providerOptions: { memactor: { session } } });
      await assert.rejects(ask("Hello."), /memactor needs a session/);
      await ask("Mia is allergic to peanuts.", inSession("monday"));
      await ask("Can Mia eat peanuts? \ud83d", inSession("friday"));
      assert.match(outline(requests[1]?.prompt).join(), /^user: Can Mia.*<memory.*allergic/s);
    });

    test("the tools can be chosen, and the application's own come first", async () => {
      const names = ["memory_recall", "memory_grep"];
      const script = inTurn([uses("memory_recall", { city: "Oslo" })], [], [says('{"a":1}')]);
      const { ask, requests } = app(script, { tools: names });
      await ask("Go.", { tools: { memory_recall: weather } });
      assert.deepEqual(
        requests[0]?.tools?.map((tool) => tool.name),
        names,
      );
      assert.equal(resultIn(partsOf(requests[1]?.prompt.at(-1))[0]), "Sunny");
      await ask("As JSON.", { output: ai.Output.object({ schema: z.object({ a: z.number() }) }) });
      assert.equal(requests[2]?.tools, undefined);
      await assert.rejects(app(script, { tools: ["recall"] }).ask("Go."), /no tool 'recall'/);
    });

    test("a prompt that cannot fit is an error, and the model is not called", async () => {
      const { ask, requests } = app(inTurn(), { budget: 50 });
      await assert.rejects(ask("Hello."), { name: "MemactorError", code: "too_large" });
      assert.deepEqual(requests, []);
    });

    test("a reply that cannot be stored is still given", async () => {
      const own = app(
        async () => {
          await memory.revoke({ bank: own.bank, grantee: "bot" });
          return [says("Hello.")];
        },
        { agent: "bot" },
      );
      await memory.grant({ bank: own.bank, grantee: "bot", role: "write" });
      assert.equal((await own.ask("Hi.")).text, "Hello.");
      assert.match(own.warnings.join(), /reply was not stored/);
    });

    test("only the newest list's cache marks reach the model", async () => {
      const { ask, requests } = app(() => [says("Yes.")]);
      const providerOptions = { anthropic: { cacheControl: { type: "ephemeral" } } };
      const messages: ModelMessage[] = [];
      for (let turn = 0; turn < 6; turn++) {
        const question = user(`Question number ${turn}?`);
        const { said } = await ask([...messages, { ...question, providerOptions }]);
        messages.push(question, ...said);
      }
      assert.deepEqual(
        requests[5]?.prompt.map((message) => JSON.stringify(message).includes("cacheControl")),
        [...Array(10).fill(false), true],
      );
    });
  });
}

test("text is passed on as it comes, and cancelling the stream cancels the model's", async () => {
  const scope = { bank: "cancelled", session: "s" };
  const cancelled = Promise.withResolvers<unknown>();
  const stream = new ReadableStream({
    start: (controller) => controller.enqueue({ type: "text-delta", id: "0", delta: "Half" }),
    cancel: cancelled.resolve,
  });
  const doStream = async () => ({ stream });
  const result = await memactorMiddleware(memory, scope).wrapStream({
    doStream,
    model: { specificationVersion: "v4", modelId: "m", doStream },
    params: { prompt: [{ role: "user", content: [says("Hello.")] }] },
  });
  const reader = result.stream.getReader();
  assert.equal((await reader.read()).value.delta, "Half");
  await reader.cancel("enough");
  assert.equal(await cancelled.promise, "enough");
  const { messages } = await memory.history({ ...scope, format: "ai_sdk" });
  assert.deepEqual(outline(messages), ["user: Hello."]);
});

test("a session in another format reaches each version in its own shape", async () => {
  for (const version of versions) {
    const { ask, bank, session, requests } = application(version, false, () => [], {
      mode: "append",
    });
    const url = `${server.url}/a.png`;
    const content = [{ type: "image_url", image_url: { url } }];
    await memory.add_messages({ bank, session, messages: [{ role: "user", content }] });
    await ask("What is this?");
    assert.deepEqual(
      partsOf(requests[0]?.prompt[0])[0]?.data,
      version.name === "ai 7" ? { type: "url", url: new URL(url) } : new URL(url),
    );
  }
});
