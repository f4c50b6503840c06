import { hasCode, isPassing } from "./errors.ts";
import type { Operations, ReplyOf, RequestOf, Schemas } from "./generated/operations.ts";
import { backoff, sleep } from "./waiting.ts";

export type FollowRequest = Omit<RequestOf<"watch">, "wait_ms" | "timeout_ms">;

export interface FollowOptions {
  /** Ends the iteration, which then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
  /** Hears of each passing error, after which the follower tries again. */
  onRetry?: ((error: unknown) => void) | undefined;
}

const WAIT_MS = 30_000;
// A connection that is silent this long after the wait is taken for dead.
const GRACE_MS = 30_000;
const PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5_000;

/** Each matching item once and in order, across lost connections and restarts of the server. */
export class Follower implements AsyncIterable<Schemas["item"]> {
  readonly #memory: Operations;
  readonly #request: FollowRequest;
  readonly #options: FollowOptions;
  readonly #closing = new AbortController();
  #cursor: string | undefined;
  #waitMs = WAIT_MS;
  #iterating = false;

  private constructor(memory: Operations, request: FollowRequest, options: FollowOptions) {
    this.#memory = memory;
    this.#request = request;
    this.#options = options;
    this.#cursor = request.cursor ?? undefined;
  }

  /** Once this has resolved, no later write is missed. */
  static async start(
    memory: Operations,
    request: FollowRequest,
    options: FollowOptions,
  ): Promise<Follower> {
    if (request.cursor != null || request.from_start) return new Follower(memory, request, options);
    const { cursor } = await memory.watch(request, { signal: options.signal });
    return new Follower(memory, { ...request, cursor }, options);
  }

  /** Resumes after the last item handed out. With `from_start`, there is none at first. */
  get cursor(): string | undefined {
    return this.#cursor;
  }

  /** Ends the iteration without an error, and any wait for an item. */
  close(): void {
    this.#closing.abort();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Schemas["item"], void, undefined> {
    if (this.#iterating) throw new TypeError("a follower serves one loop at a time");
    this.#iterating = true;
    const closed = this.#closing.signal;
    const stop = AbortSignal.any([closed, this.#options.signal ?? closed]);
    try {
      for (;;) {
        const page = await this.#nextPage(stop);
        for (const item of page.items) {
          stop.throwIfAborted();
          this.#cursor = item.id;
          yield item;
        }
        this.#cursor = page.cursor;
        if (page.items.length === 0 && this.#waitMs < PAUSE_MS) await sleep(PAUSE_MS, stop);
      }
    } catch (error) {
      if (!closed.aborted) throw error;
    } finally {
      this.#iterating = false;
    }
  }

  async #nextPage(stop: AbortSignal): Promise<ReplyOf<"watch">> {
    for (let failures = 0; ; ) {
      const silence = AbortSignal.timeout(this.#waitMs + GRACE_MS);
      try {
        return await this.#memory.watch(
          {
            ...this.#request,
            cursor: this.#cursor ?? null,
            from_start: this.#cursor === undefined,
            wait_ms: this.#waitMs,
          },
          { signal: AbortSignal.any([stop, silence]), retries: 0 },
        );
      } catch (error) {
        stop.throwIfAborted();
        if (hasCode(error, "too_large") && error.field === "wait_ms" && this.#waitMs > 0) {
          // The server's `limits.wait_ms` is lower.
          this.#waitMs = Math.floor(this.#waitMs / 2);
          continue;
        }
        if (!silence.aborted && !isPassing(error)) throw error;
        this.#options.onRetry?.(error);
        await sleep(backoff(failures++, PAUSE_MS, LONGEST_PAUSE_MS), stop);
      }
    }
  }
}
