import type { RequestOf } from "../generated/operations.ts";

type SyncField =
  | "agent"
  | "mode"
  | "policy"
  | "recall"
  | "facts"
  | "facts_in"
  | "min_trust"
  | "max_sensitivity"
  | "tags"
  | "metadata"
  | "sensitivity"
  | "expires_at";

/** Those that are not described here go to `sync` as they are. */
export interface MiddlewareOptions extends Pick<RequestOf<"sync">, SyncField> {
  /** The bank. A call's `providerOptions.memactor.bank` overrides it. */
  bank?: string | undefined;
  /** The conversation. A call's `providerOptions.memactor.session` overrides it. */
  session?: string | undefined;
  /** The most tokens in a prompt, tool definitions included. 32,000 by default. */
  budget?: number | undefined;
  /** The names of the memory's tools that the model gets. All by default; `[]` gives none. */
  tools?: readonly string[] | undefined;
  /** How often in one step the model may use those tools before it must answer. 8 by default. */
  maxRounds?: number | undefined;
  /** Hears the server's warnings, and of a reply that was not stored. `console.warn` by default. */
  onWarning?: ((message: string) => void) | undefined;
}
