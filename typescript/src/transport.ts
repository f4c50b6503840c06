import { isPassing, MemactorError } from "./errors.ts";
import { randomName } from "./random.ts";
import { backoff, sleep } from "./waiting.ts";

export interface ClientOptions {
  /** The address that `memactor serve` prints, such as `http://127.0.0.1:7411`. */
  url: string | URL;
  /** The bearer token. By default the variable `MEMACTOR_TOKEN`, where there are variables. */
  token?: string | undefined;
  /** The agent whose rights every call has, unless it names another. */
  agent?: string | undefined;
  /** How often a call is sent again after a passing error. 3 by default. */
  retries?: number | undefined;
  /** Takes the place of the global `fetch`. */
  fetch?: ((url: string, init: RequestInit) => Promise<Response>) | undefined;
}

export interface CallOptions {
  /** Ends the call, which then rejects with the signal's reason. A write may still be stored. */
  signal?: AbortSignal | undefined;
  /** Overrides the client's `retries`. */
  retries?: number | undefined;
}

/** Whether an operation may be sent again when it got no answer. */
export type Repeat = "always" | "with_key" | "never";

interface Fields {
  agent?: string | null;
  key?: string | null;
  timeout_ms?: number | null;
}

type Outcome = { reply: object } | { error: MemactorError; retryAfterMs: number };

const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 10_000;
// Statuses with which a proxy says that the server is busy or away.
const PROXY_CODES = new Map<number, MemactorError["code"]>([
  [401, "denied"],
  [403, "denied"],
  [408, "timeout"],
  [413, "too_large"],
  [429, "overloaded"],
  [502, "unavailable"],
  [503, "unavailable"],
  [504, "timeout"],
]);

function baseOf(url: string | URL): string {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.username || parsed.password) {
    throw new TypeError("'url' must be an http:// or https:// address, with no user or password");
  }
  return parsed.origin + parsed.pathname.replace(/\/+$/, "");
}

function checkedRetries(retries: number): number {
  if (!Number.isInteger(retries) || retries < 0) {
    throw new TypeError(`'retries' must be a whole number from 0, not ${retries}`);
  }
  return retries;
}

function tokenOfEnvironment(): string | undefined {
  const host = globalThis as { process?: { env?: { MEMACTOR_TOKEN?: string } } };
  return host.process?.env?.MEMACTOR_TOKEN;
}

// JSON would make these null, which the server takes for a field that was left out.
function refuseNonFinite(field: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) {
    throw new MemactorError({
      code: "invalid_argument",
      message: `'${field}' is ${value}, which JSON cannot hold`,
    });
  }
  return value;
}

function envelopeOf(text: string): { ok?: unknown; error?: { code?: unknown } } {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}

function mayRetry(error: MemactorError, repeat: Repeat, fields: Fields): boolean {
  if (error.code === "overloaded") return true;
  const ownDeadlinePassed = error.code === "timeout" && fields.timeout_ms != null;
  return isPassing(error) && repeat !== "never" && !ownDeadlinePassed;
}

/** Sends operations to one server, with keys and retries. */
export class Transport {
  readonly #base: string;
  readonly #headers: Record<string, string> = { "Content-Type": "application/json" };
  readonly #agent: string | undefined;
  readonly #retries: number;
  readonly #fetch: NonNullable<ClientOptions["fetch"]>;

  constructor(options: ClientOptions) {
    this.#base = baseOf(options?.url);
    this.#agent = options.agent;
    this.#retries = checkedRetries(options.retries ?? 3);
    const send = options.fetch;
    this.#fetch = (url, init) => (send ?? fetch)(url, init);
    const token = (options.token ?? tokenOfEnvironment())?.trim();
    // The error of `fetch` would quote the token.
    if (token && /[^ -~]/.test(token)) throw new TypeError("'token' must be printable ASCII");
    if (token) this.#headers.Authorization = `Bearer ${token}`;
  }

  async send(op: string, repeat: Repeat, fields: Fields, options: CallOptions): Promise<object> {
    const retries = checkedRetries(options.retries ?? this.#retries);
    const key = fields.key ?? (repeat === "with_key" ? randomName() : undefined);
    const agent = fields.agent ?? this.#agent;
    const body = JSON.stringify({ ...fields, agent, key }, refuseNonFinite);
    for (let failures = 0; ; failures++) {
      const outcome = await this.#attempt(op, body, key, options.signal);
      if ("reply" in outcome) return outcome.reply;
      if (failures >= retries || !mayRetry(outcome.error, repeat, fields)) throw outcome.error;
      const pause = outcome.retryAfterMs + backoff(failures, FIRST_PAUSE_MS, LONGEST_PAUSE_MS);
      await sleep(Math.min(pause, LONGEST_PAUSE_MS), options.signal);
    }
  }

  async #attempt(
    op: string,
    body: string,
    key: string | undefined,
    signal: AbortSignal | undefined,
  ): Promise<Outcome> {
    let response: Response;
    let text: string;
    try {
      response = await this.#fetch(`${this.#base}/v1/${op}`, {
        method: "POST",
        headers: this.#headers,
        body,
        signal: signal ?? null,
        redirect: "manual",
      });
      text = await response.text();
    } catch (cause) {
      signal?.throwIfAborted();
      const message = `no answer came from ${this.#base}`;
      const error = new MemactorError({ code: "unavailable", message }, { key, cause });
      return { error, retryAfterMs: 0 };
    }
    const envelope = envelopeOf(text);
    if (envelope.ok === true) return { reply: envelope };
    const { status } = response;
    const problem =
      envelope.ok === false && typeof envelope.error?.code === "string"
        ? (envelope.error as ConstructorParameters<typeof MemactorError>[0])
        : {
            code: PROXY_CODES.get(status) ?? "internal",
            message: `${this.#base} answered with status ${status}, and not as memactor does`,
          };
    return {
      error: new MemactorError(problem, { status, key }),
      retryAfterMs: Math.max(0, Number(response.headers.get("Retry-After")) || 0) * 1000,
    };
  }
}
