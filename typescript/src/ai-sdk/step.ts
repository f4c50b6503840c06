import type { Memactor } from "../client.ts";
import { isRefusal } from "../errors.ts";
import type { Item } from "../index.ts";
import { Attachments } from "./attachments.ts";
import { messageOf, shownCall, shownResult, withOrdinaryCalls } from "./history.ts";
import type { MiddlewareOptions } from "./options.ts";
import type { Message, Model, Params, Part, Reply, Tool, Usage } from "./shapes.ts";

const DEFAULT_BUDGET = 32_000;
const DEFAULT_ROUNDS = 8;

const synced = new WeakSet<Message[]>();

function named(field: "bank" | "session", options: MiddlewareOptions, params: Params): string {
  const name = params.providerOptions?.memactor?.[field] ?? options[field];
  if (typeof name !== "string" || name === "") {
    throw new TypeError(
      `memactor needs a ${field}: give it to memactorMiddleware, or in providerOptions.memactor`,
    );
  }
  return name;
}

function offeredOf(definitions: Tool[], options: MiddlewareOptions, params: Params): Tool[] {
  const known = definitions.map((tool) => tool.name);
  const unknown = options.tools?.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new TypeError(`memactor has no tool '${unknown}'; its tools are ${known.join(", ")}`);
  }
  // The words of an earlier round would end up inside the JSON.
  if (params.responseFormat?.type === "json") return [];
  const taken = new Set(params.tools?.map((tool) => tool.name));
  return definitions.filter(
    ({ name }) => (options.tools ?? known).includes(name) && !taken.has(name),
  );
}

function openingOf(list: Message[]): Message[] {
  const end = list.findIndex((message) => message.role !== "system");
  return end === -1 ? list : list.slice(0, end);
}

function sum(one: Usage["inputTokens"], other: Usage["inputTokens"]): Usage["inputTokens"] {
  const total = { ...one };
  for (const [name, count] of Object.entries(other)) {
    total[name] = count === undefined ? total[name] : count + (total[name] ?? 0);
  }
  return total;
}

/** One call by the SDK: a round with the model, and another after each use of the memory's tools. */
export class Step {
  /** Whether the model's last reply ended the step. */
  isOver = false;
  /** Of all rounds so far. */
  usage: Usage | undefined;

  readonly #memory: Memactor;
  readonly #options: MiddlewareOptions;
  readonly #params: Params;
  readonly #modelId: string;
  readonly #scope: { bank: string; session: string; agent: string | null };
  readonly #names: ReadonlySet<string>;
  readonly #offered: Tool[];
  readonly #attachments: Attachments;
  readonly #budget: number;
  readonly #maxRounds: number;
  readonly #shown: Part[] = [];
  #round = 0;

  constructor(
    memory: Memactor,
    options: MiddlewareOptions,
    definitions: Tool[],
    model: Model,
    params: Params,
  ) {
    this.#memory = memory;
    this.#options = options;
    this.#params = params;
    this.#modelId = model.modelId;
    this.#scope = {
      bank: named("bank", options, params),
      session: named("session", options, params),
      agent: options.agent ?? null,
    };
    this.#names = new Set(definitions.map((tool) => tool.name));
    this.#offered = offeredOf(definitions, options, params);
    this.#attachments = new Attachments(model.specificationVersion);
    this.#budget = options.budget ?? DEFAULT_BUDGET;
    this.#maxRounds = options.maxRounds ?? DEFAULT_ROUNDS;
  }

  /** Whether a part belongs to a call that the middleware answers. */
  owns(part: Part): boolean {
    return (
      (part.type === "tool-call" || part.type === "tool-input-start") &&
      !part.providerExecuted &&
      this.#offered.some((tool) => tool.name === part.toolName)
    );
  }

  /** Stores what is new, and gives the model's next request. */
  async nextParams(): Promise<Params> {
    const { prompt, abortSignal: signal } = this.#params;
    const { policy, recall, facts, facts_in, min_trust, max_sensitivity } = this.#options;
    const toolUse = this.#toolUse();
    const all = this.#round === 0 ? prompt : [...prompt, messageOf(this.#shown)];
    const list = this.#attachments.toJson(withOrdinaryCalls(all, this.#names));
    const mode = this.#options.mode ?? "auto";
    // Under `append`, a system message in the list would become one more turn.
    const opening = mode === "append" ? openingOf(list) : [];
    const system = opening.map((message) => message.content).join("\n\n") || null;
    const newest = await this.#newestMessage();
    const reply = await this.#memory.sync(
      {
        ...this.#writing(),
        mode,
        system,
        messages: mode === "append" ? this.#unstored(list.slice(opening.length), newest) : list,
        budget: this.#budget,
        tools: toolUse.tools ?? null,
        reported_tokens: this.#inputTokensOf(newest),
        policy: policy ?? null,
        recall: recall ?? null,
        facts: facts ?? null,
        facts_in: facts_in ?? null,
        min_trust: min_trust ?? null,
        max_sensitivity: max_sensitivity ?? null,
      },
      { signal },
    );
    synced.add(prompt);
    for (const warning of reply.warnings ?? []) this.#warn(warning);
    const fitted = this.#attachments.restore(reply.messages as Message[]);
    if (fitted[0]?.role === "system" && fitted[0].content === system)
      fitted.splice(0, 1, ...opening);
    return { ...this.#params, ...toolUse, prompt: fitted };
  }

  /**
   * Stores a reply and runs its calls of the memory's tools. Gives its parts as the application
   * gets them, and then the results.
   */
  async settle(reply: Reply): Promise<Part[]> {
    const calls = reply.content.filter((part) => this.owns(part));
    const waitsForApplication = reply.content.some(
      (part) =>
        part.type === "tool-approval-request" ||
        (part.type === "tool-call" && !part.providerExecuted && !this.owns(part)),
    );
    const failed = reply.finishReason.unified === "error";
    this.isOver =
      failed || calls.length === 0 || waitsForApplication || this.#round >= this.#maxRounds;
    this.usage = this.usage
      ? {
          inputTokens: sum(this.usage.inputTokens, reply.usage.inputTokens),
          outputTokens: sum(this.usage.outputTokens, reply.usage.outputTokens),
        }
      : reply.usage;
    if (!failed) await this.#store(reply);
    const shown = reply.content.map((part) =>
      this.owns(part) ? shownCall(part, this.#round, this.isOver) : part,
    );
    for (const call of calls) shown.push(await this.#run(call));
    this.#shown.push(...shown);
    this.#round++;
    return shown;
  }

  #writing() {
    const { tags, metadata, sensitivity, expires_at } = this.#options;
    return {
      ...this.#scope,
      format: "ai_sdk" as const,
      tags: tags ?? null,
      metadata: metadata ?? null,
      sensitivity: sensitivity ?? null,
      expires_at: expires_at ?? null,
    };
  }

  /** For `append`. Replies are stored as they come, so within a tool loop only results are new. */
  #unstored(turns: Message[], newest: Item | undefined): Message[] {
    // After a failure the SDK asks again, with the same list or an equal one.
    if (this.#round === 0 && synced.has(this.#params.prompt)) return [];
    if (JSON.stringify(newest?.message) === JSON.stringify(turns.at(-1))) return [];
    return turns.at(-1)?.role === "tool" ? turns.slice(-1) : turns;
  }

  #toolUse(): Pick<Params, "tools" | "toolChoice"> {
    const { tools: own = [], toolChoice } = this.#params;
    if (this.#offered.length === 0) return { tools: this.#params.tools, toolChoice };
    const tools = [...own, ...this.#offered];
    if (this.#round < this.#maxRounds) return { tools, toolChoice: toolChoice ?? { type: "auto" } };
    return own.length > 0 ? { tools: own, toolChoice } : { tools, toolChoice: { type: "none" } };
  }

  async #newestMessage(): Promise<Item | undefined> {
    const request = { ...this.#scope, kind: "message", order: "newest", limit: 1 } as const;
    return (await this.#memory.list(request, { signal: this.#params.abortSignal })).items[0];
  }

  /** The count is kept with the reply, since another process may have served the last request. */
  #inputTokensOf(reply: Item | undefined): number | null {
    const usage = reply?.metadata?.usage as Record<string, unknown> | undefined;
    const isOurs = usage?.model === this.#modelId && usage.agent === this.#scope.agent;
    return isOurs && Number.isInteger(usage.input_tokens) ? Number(usage.input_tokens) : null;
  }

  async #store({ content, usage }: Reply): Promise<void> {
    const message = messageOf(content);
    if (message.content.length === 0) return;
    // A provider that ran a tool counts that tool's rounds too, so its count is not the prompt's.
    const counted = !content.some((part) => part.providerExecuted) && {
      usage: {
        model: this.#modelId,
        agent: this.#scope.agent,
        input_tokens: usage.inputTokens.total || null,
        output_tokens: usage.outputTokens.total ?? null,
      },
    };
    const signal = this.#params.abortSignal;
    const request = {
      ...this.#writing(),
      messages: this.#attachments.toJson([message]),
      metadata: { ...this.#options.metadata, ...counted },
    };
    try {
      const reply = await this.#memory.add_messages(request, { signal });
      for (const warning of reply.warnings ?? []) this.#warn(warning);
    } catch (error) {
      signal?.throwIfAborted();
      // The answer is paid for, and the next list that holds it will store it.
      this.#warn(`the model's reply was not stored: ${error}`);
    }
  }

  async #run(call: Part): Promise<Part> {
    const request = {
      ...this.#scope,
      name: `${call.toolName}`,
      arguments: String(call.input).toWellFormed().trim() || {},
      max_tokens: Math.min(2000, Math.max(200, Math.floor(this.#budget / 8))),
    };
    try {
      const { text } = await this.#memory.run_tool(request, { signal: this.#params.abortSignal });
      return shownResult(call, text, false);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      return shownResult(call, error.message, true);
    }
  }

  #warn(message: string): void {
    if (this.#options.onWarning) this.#options.onWarning(message);
    else console.warn(`memactor: ${message}`);
  }
}
