// The rounds of a step, as one stream.

import type { Model, Part, Reply } from "./shapes.ts";
import type { Step } from "./step.ts";

const SEGMENT = /^(text|reasoning)-(start|delta|end)$/;
const WHOLE = new Set([
  "tool-call",
  "tool-result",
  "tool-approval-request",
  "file",
  "reasoning-file",
  "custom",
]);

/** Puts a stream's parts together, as `doGenerate` would have given them. */
class Gathered {
  readonly content: Part[] = [];
  readonly #open = new Map<string, Part>();

  add(part: Part): void {
    if (WHOLE.has(part.type)) this.content.push(part);
    const [, type, stage] = SEGMENT.exec(part.type) ?? [];
    if (type === undefined) return;
    const key = `${type} ${part.id}`;
    let whole = stage === "start" ? undefined : this.#open.get(key);
    if (!whole) {
      whole = { type, text: "" };
      this.#open.set(key, whole);
      this.content.push(whole);
    }
    if (stage === "delta") whole.text = `${whole.text}${part.delta}`;
    whole.providerMetadata = part.providerMetadata ?? whole.providerMetadata;
  }
}

/** Providers number their segments from 0 in each reply, and ids must differ within a stream. */
function inRound(part: Part, round: number): Part {
  return round > 0 && SEGMENT.test(part.type) ? { ...part, id: `${part.id}-${round}` } : part;
}

class Rounds {
  readonly #step: Step;
  readonly #model: Model;
  #reader: ReadableStreamDefaultReader<Part>;
  #cancelled = false;

  constructor(step: Step, model: Model, first: ReadableStream<Part>) {
    this.#step = step;
    this.#model = model;
    this.#reader = first.getReader();
  }

  async *parts(): AsyncGenerator<Part> {
    for (let round = 0; yield* this.#round(round); round++) {
      const params = await this.#step.nextParams();
      if (this.#cancelled) return;
      this.#reader = (await this.#model.doStream(params)).stream.getReader();
      if (this.#cancelled) return this.#reader.cancel();
    }
  }

  cancel(reason: unknown): Promise<void> {
    this.#cancelled = true;
    return this.#reader.cancel(reason);
  }

  /** Gives whether another round follows. */
  async *#round(round: number): AsyncGenerator<Part, boolean> {
    const gathered = new Gathered();
    const ownInputs = new Set<unknown>();
    // How a call of the memory's is shown depends on the whole reply, so it and what follows wait.
    const held: Part[] = [];
    let finish: Part | undefined;
    for (let next = await this.#reader.read(); !next.done; next = await this.#reader.read()) {
      const part = next.value;
      gathered.add(part);
      if (part.type === "tool-input-start" && this.#step.owns(part)) ownInputs.add(part.id);
      if (part.type.startsWith("tool-input-") && ownInputs.has(part.id)) continue;
      if (part.type === "stream-start" && round > 0) continue;
      if (part.type === "finish") finish = part;
      else if (held.length > 0 || this.#step.owns(part)) held.push(inRound(part, round));
      else yield inRound(part, round);
    }
    if (this.#cancelled) return false;
    if (!finish) {
      yield* held.filter((part) => !this.#step.owns(part));
      return false;
    }
    const { content } = gathered;
    const shown = await this.#step.settle({ ...(finish as Part & Reply), content });
    for (const part of held) yield shown[content.indexOf(part)] ?? part;
    yield* shown.slice(content.length);
    if (this.#step.isOver) yield { ...finish, usage: this.#step.usage };
    return !this.#step.isOver;
  }
}

/** Goes on from the model's first stream until the step is over. */
export function streamOfRounds(
  step: Step,
  model: Model,
  first: ReadableStream<Part>,
): ReadableStream<Part> {
  const rounds = new Rounds(step, model, first);
  const parts = rounds.parts();
  return new ReadableStream({
    async pull(controller) {
      const next = await parts.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
    cancel: (reason) => rounds.cancel(reason),
  });
}
