import type { Schemas } from "./generated/operations.ts";

type Problem = Schemas["failure"]["error"];

export type ErrorCode = Problem["code"];

/** What is known about a failure beside the server's own words. */
export interface Circumstances {
  status?: number | undefined;
  key?: string | undefined;
  cause?: unknown;
}

/** A call that the server refused, or that got no answer. */
export class MemactorError extends Error {
  override readonly name = "MemactorError";
  readonly code: ErrorCode;
  /** The path of the request's field that is at fault, as in `items[0].trust`. */
  readonly field: string | undefined;
  /** Any other fields that the message names. */
  readonly otherFields: readonly string[];
  /** The HTTP status. There is none if no answer came. */
  readonly status: number | undefined;
  /** A write's key. The write may have been stored, so send it again with this key. */
  readonly key: string | undefined;

  constructor(problem: Problem, { status, key, cause }: Circumstances = {}) {
    super(problem.message, cause === undefined ? undefined : { cause });
    this.code = problem.code;
    this.field = problem.field ?? undefined;
    this.otherFields = problem.other_fields ?? [];
    this.status = status;
    this.key = key;
  }
}

/** Whether `error` is a `MemactorError` with one of these codes. */
export function hasCode(error: unknown, ...codes: ErrorCode[]): error is MemactorError {
  return error instanceof MemactorError && codes.includes(error.code);
}

/** Whether the same call may succeed later. */
export function isPassing(error: unknown): error is MemactorError {
  return hasCode(error, "overloaded", "unavailable", "timeout");
}

/** Whether the call itself was at fault, so that a model which made it should hear why. */
export function isRefusal(error: unknown): error is MemactorError {
  return (
    hasCode(error, "invalid_argument", "not_found", "conflict", "denied", "too_large") &&
    error.status !== 401
  );
}
