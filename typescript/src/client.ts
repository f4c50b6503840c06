import { Follower, type FollowOptions, type FollowRequest } from "./follower.ts";
import {
  type Operation,
  Operations,
  pagedFields,
  type ReplyOf,
  type RequestOf,
  repeats,
} from "./generated/operations.ts";
import { type CallOptions, type ClientOptions, Transport } from "./transport.ts";

/** An operation that answers in pages. */
export type PagedOperation = keyof typeof pagedFields;

/** One whose pages hold a single list. */
export type ListOperation = {
  [Op in PagedOperation]: (typeof pagedFields)[Op]["length"] extends 1 ? Op : never;
}[PagedOperation];

/** What that list holds. */
export type ElementOf<Op extends ListOperation> =
  ReplyOf<Op> extends Record<(typeof pagedFields)[Op][0], (infer Element)[]> ? Element : never;

/** A client of `memactor serve`, with a method for each operation. Making one sends nothing. */
export class Memactor extends Operations {
  readonly #transport: Transport;

  constructor(options: ClientOptions) {
    super();
    this.#transport = new Transport(options);
  }

  /** Calls an operation by its name. */
  override async call<Op extends Operation>(
    op: Op,
    request: RequestOf<Op>,
    options: CallOptions = {},
  ): Promise<ReplyOf<Op>> {
    if (!Object.hasOwn(repeats, op)) throw new TypeError(`there is no operation '${op}'`);
    if (typeof request !== "object" || request === null || Array.isArray(request)) {
      throw new TypeError(`${op} takes one object of fields`);
    }
    return (await this.#transport.send(op, repeats[op], request, options)) as ReplyOf<Op>;
  }

  /** The reply for each page. A page is fetched when the loop asks for it. */
  async *pages<Op extends PagedOperation>(
    op: Op,
    request: RequestOf<Op>,
    options?: CallOptions,
  ): AsyncGenerator<ReplyOf<Op>, void, undefined> {
    if (!Object.hasOwn(pagedFields, op)) throw new TypeError(`'${op}' does not answer in pages`);
    for (let next = request; ; ) {
      const page = await this.call(op, next, options);
      const { cursor } = page as { cursor?: string | null };
      yield page;
      if (cursor == null) return;
      next = { ...request, cursor };
    }
  }

  /** Every element of every page. */
  async *each<Op extends ListOperation>(
    op: Op,
    request: RequestOf<Op>,
    options?: CallOptions,
  ): AsyncGenerator<ElementOf<Op>, void, undefined> {
    if (pagedFields[op]?.length !== 1)
      throw new TypeError(`'${op}' does not answer in pages of one list`);
    for await (const page of this.pages(op, request, options)) {
      yield* Reflect.get(page, pagedFields[op][0]) as ElementOf<Op>[];
    }
  }

  /** Follows a bank's items: from now, from `cursor`, or with `from_start` from the first. */
  follow(request: FollowRequest, options: FollowOptions = {}): Promise<Follower> {
    return Follower.start(this, request, options);
  }
}
