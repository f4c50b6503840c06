import type { Schemas } from "./generated/operations.ts";

export { type ElementOf, type ListOperation, Memactor, type PagedOperation } from "./client.ts";
export { type ErrorCode, hasCode, MemactorError } from "./errors.ts";
export type { Follower, FollowOptions, FollowRequest } from "./follower.ts";
export type { Operation, ReplyOf, RequestOf, Schemas } from "./generated/operations.ts";
export type { CallOptions, ClientOptions } from "./transport.ts";

export type Item = Schemas["item"];
