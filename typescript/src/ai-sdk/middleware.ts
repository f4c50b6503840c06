import type { Memactor } from "../client.ts";
import type { MiddlewareOptions } from "./options.ts";
import type { Model, Params, Part, Tool } from "./shapes.ts";
import { Step } from "./step.ts";
import { streamOfRounds } from "./streaming.ts";

export type { MiddlewareOptions } from "./options.ts";

interface Call {
  params: object;
  model: object;
}

/** It fits `wrapLanguageModel` of `ai` 6 and of `ai` 7. */
export interface Middleware {
  readonly specificationVersion: "v3";
  wrapGenerate<Result>(call: Call & { doGenerate(): PromiseLike<Result> }): Promise<Result>;
  wrapStream<Result>(call: Call & { doStream(): PromiseLike<Result> }): Promise<Result>;
}

// A server often makes its middleware anew for each request.
const definitions = new WeakMap<Memactor, Tool[]>();

async function startStep(memory: Memactor, options: MiddlewareOptions, call: Call): Promise<Step> {
  const params = call.params as Params;
  let tools = definitions.get(memory);
  if (!tools) {
    const reply = await memory.tools({ format: "ai_sdk" }, { signal: params.abortSignal });
    tools = reply.tools as Tool[];
    definitions.set(memory, tools);
  }
  return new Step(memory, options, tools, call.model as Model, params);
}

/**
 * Stores a conversation, keeps each prompt within a budget, and gives the model the memory's tools,
 * whose calls it answers itself.
 */
export function memactorMiddleware(memory: Memactor, options: MiddlewareOptions = {}): Middleware {
  if (typeof memory?.sync !== "function") {
    throw new TypeError("memactorMiddleware takes a Memactor client, and then its options");
  }
  const { maxRounds = 1 } = options;
  if (!Number.isInteger(maxRounds) || maxRounds < 1) {
    throw new TypeError(`'maxRounds' must be a whole number from 1, not ${maxRounds}`);
  }
  return {
    specificationVersion: "v3",

    async wrapGenerate<Result>(call: Call): Promise<Result> {
      const step = await startStep(memory, options, call);
      const content: Part[] = [];
      for (;;) {
        const reply = await (call.model as Model).doGenerate(await step.nextParams());
        content.push(...(await step.settle(reply)));
        if (step.isOver) return { ...reply, content, usage: step.usage } as Result;
      }
    },

    async wrapStream<Result>(call: Call): Promise<Result> {
      const step = await startStep(memory, options, call);
      const model = call.model as Model;
      const first = await model.doStream(await step.nextParams());
      return { ...first, stream: streamOfRounds(step, model, first.stream) } as Result;
    },
  };
}
