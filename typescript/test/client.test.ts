import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { type TestContext, test } from "node:test";
import { Server } from "../scripts/server.ts";
import { hasCode, Memactor, MemactorError } from "../src/index.ts";
import { collect, listen, serve } from "./support.ts";

const { server, memory } = await serve();
const { url, token } = server;

type Fault = "lose the reply" | "hang" | number;

/** A client whose first requests meet these faults in a proxy before the server. */
async function behindProxy(t: TestContext, ...faults: Fault[]) {
  const seen: Record<string, unknown>[] = [];
  const arrival = Promise.withResolvers<void>();
  const address = await listen(t, async (request, response) => {
    const body = await text(request);
    seen.push(JSON.parse(body));
    arrival.resolve();
    const fault = faults.shift();
    if (fault === "hang") return;
    if (typeof fault === "number") return void response.writeHead(fault).end("<h1>Sorry</h1>");
    const headers = { Authorization: `${request.headers.authorization}` };
    const path = request.url?.replace("/memory/", "/");
    const reply = await fetch(url + path, { method: "POST", headers, body });
    const answer = await reply.text();
    if (fault) response.destroy();
    else response.writeHead(reply.status).end(answer);
  });
  const client = new Memactor({ url: `${address}/memory/`, token });
  return { client, seen, arrived: arrival.promise };
}

async function contents(bank: string): Promise<unknown[]> {
  return (await collect(memory.each("list", { bank }))).map((item) => item.content);
}

function notes(bank: string, ...texts: string[]) {
  return { bank, items: texts.map((content) => ({ content })) };
}

test("text, objects and metadata come back as they were given", async () => {
  const items = [
    { content: "Café \u0000 “launch” 🚀", metadata: { team: ["web"], doc: { pages: 3 } } },
    { content: { launch: "May" } },
  ];
  await memory.append({ bank: "round", items });
  assert.deepEqual(await contents("round"), [items[0]?.content, items[1]?.content]);
  const { hits } = await memory.recall({ bank: "round", query: "launch", where: { team: "web" } });
  assert.deepEqual(
    hits.map((hit) => hit.item.metadata),
    [items[0]?.metadata],
  );
});

test("an error has the server's code, field and status", async () => {
  // @ts-expect-error The types know the levels of trust.
  const refused = memory.append({ bank: "errors", items: [{ content: "a", trust: "high" }] });
  await assert.rejects(refused, { code: "invalid_argument", field: "items[0].trust", status: 400 });
  const missing = await memory.get({ bank: "errors", id: "x" }).catch((error: unknown) => error);
  assert.ok(missing instanceof MemactorError && hasCode(missing, "not_found"));
  assert.ok(!hasCode(missing, "conflict") && !hasCode(new Error(), "not_found"));
});

test("bad input is refused before anything is sent", async (t) => {
  const { client, seen } = await behindProxy(t);
  for (const bad of ["team.db", "ftp://127.0.0.1", "http://a:b@127.0.0.1", undefined]) {
    assert.throws(() => new Memactor({ url: bad as string }), /'url' must be/);
  }
  assert.throws(() => new Memactor({ url, retries: -1 }), /'retries' must be/);
  assert.throws(() => new Memactor({ url, token: "a\nb" }), /^TypeError: 'token' must be [^\n]*$/);
  await assert.rejects(client.list({ bank: "b", limit: Number.NaN }), /'limit' is NaN/);
  await assert.rejects(client.list("b" as never), /one object of fields/);
  await assert.rejects(client.call("../x" as "list", { bank: "b" }), /no operation/);
  await assert.rejects(collect(client.pages("get" as "list", { bank: "b" })), /in pages/);
  await assert.rejects(collect(client.each("get" as "list", { bank: "b" })), /in pages/);
  assert.deepEqual(seen, []);
});

test("a token has its agent's rights, and comes from the environment by default", async (t) => {
  await memory.grant({ bank: "rights", grantee: "scout", role: "write" });
  process.env.MEMACTOR_TOKEN = (await memory.create_token({ grantee: "scout" })).token;
  t.after(() => delete process.env.MEMACTOR_TOKEN);
  const scout = new Memactor({ url });
  await scout.append(notes("rights", "by token"));
  await new Memactor({ url, token, agent: "scout" }).append(notes("rights", "by name"));
  const { items } = await memory.list({ bank: "rights" });
  assert.deepEqual(
    items.map((item) => item.author),
    ["scout", "scout"],
  );
  await assert.rejects(scout.forget({ bank: "rights", all: true }), {
    code: "denied",
    status: 403,
  });
  await assert.rejects(new Memactor({ url, token: "wrong" }).banks(), { status: 401 });
});

test("a write whose reply is lost is sent again and stored once", async (t) => {
  const { client, seen } = await behindProxy(t, "lose the reply", 502);
  await client.append(notes("once", "a"));
  assert.deepEqual(await contents("once"), ["a"]);
  assert.deepEqual(seen, Array(3).fill(seen[0]));
  await client.append(notes("once", "a"));
  assert.deepEqual(await contents("once"), ["a", "a"]);
});

test("when the retries run out, the error has the key with which to go on", async (t) => {
  const { client, seen } = await behindProxy(t, "lose the reply", 503);
  const error = await client.append(notes("key", "a"), { retries: 1 }).catch((each) => each);
  assert.ok(hasCode(error, "unavailable"));
  assert.equal(seen.length, 2);
  await client.append({ ...notes("key", "a"), key: `${error.key}` });
  assert.deepEqual(await contents("key"), ["a"]);
});

test("a read is retried and has no key", async (t) => {
  const { client, seen } = await behindProxy(t, 504, 429);
  assert.deepEqual((await client.list({ bank: "none" })).items, []);
  assert.deepEqual(seen, Array(3).fill({ bank: "none" }));
});

test("what is not safe to repeat is sent again only if it was turned away", async (t) => {
  const { client, seen } = await behindProxy(t, 429, "lose the reply");
  await assert.rejects(client.create_token({ grantee: "lone" }), { code: "unavailable" });
  assert.equal(seen.length, 2);
});

test("a lasting error, a redirect and the caller's own deadline are not retried", async (t) => {
  const { client, seen } = await behindProxy(t, 500, 307, 408);
  await assert.rejects(client.banks(), { code: "internal", message: /status 500/ });
  await assert.rejects(client.banks(), { code: "internal", status: 307 });
  await assert.rejects(client.banks({ timeout_ms: 5000 }), { code: "timeout" });
  assert.equal(seen.length, 3);
});

for (const fault of ["hang", 503] as const) {
  test(`a signal ends a call that meets: ${fault}`, async (t) => {
    const { client, arrived } = await behindProxy(t, ...Array(9).fill(fault));
    const control = new AbortController();
    const call = client.banks({}, { signal: control.signal, retries: 8 });
    await arrived;
    control.abort(new RangeError("enough"));
    await assert.rejects(call, RangeError);
  });
}

test("pages are fetched as the loop needs them", async (t) => {
  const texts = Array.from({ length: 25 }, (_, n) => `note ${n}`);
  await memory.append(notes("paged", ...texts));
  const pages = await collect(memory.pages("list", { bank: "paged", limit: 10 }));
  assert.deepEqual(
    pages.map((page) => page.items.length),
    [10, 10, 5],
  );
  const hits = await collect(memory.each("grep", { bank: "paged", pattern: "note", limit: 7 }));
  assert.equal(new Set(hits.map((hit) => hit.item.id)).size, 25);
  const { client, seen } = await behindProxy(t);
  for await (const item of client.each("list", { bank: "paged", limit: 10 })) {
    if (item.content === "note 12") break;
  }
  assert.equal(seen.length, 2);
});

test("a follower gets what matches from its start, and its cursor resumes", async () => {
  const bank = "followed";
  const add = (content: string, tag = "job") =>
    memory.append({ bank, items: [{ content, tags: [tag] }] });
  await add("before");
  const follower = await memory.follow({ bank, tags: ["job"] });
  for (const [content, tag] of [["one"], ["aside", "chat"], ["two"]]) await add(`${content}`, tag);
  const first = async (items: AsyncIterable<{ content?: unknown }>) => {
    for await (const item of items) return item.content;
  };
  assert.equal(await first(follower), "one");
  const cursor = `${follower.cursor}`;
  assert.equal(await first(await memory.follow({ bank, tags: ["job"], cursor })), "two");
  assert.equal(await first(follower), "two");
  assert.equal(await first(await memory.follow({ bank, from_start: true })), "before");
});

test("closing a follower ends its wait, and a signal rejects it", async () => {
  const closed = await memory.follow({ bank: "quiet" });
  const waiting = collect(closed);
  await assert.rejects(collect(closed), /one loop at a time/);
  closed.close();
  assert.deepEqual(await waiting, []);
  const control = new AbortController();
  const aborted = collect(await memory.follow({ bank: "quiet" }, { signal: control.signal }));
  control.abort(new RangeError("enough"));
  await assert.rejects(aborted, RangeError);
});

test("a follower stops at an error that will not pass", async () => {
  const stranger = new Memactor({ url, token, agent: "stranger" });
  await memory.append(notes("private", "a"));
  const follower = await stranger.follow({ bank: "private", from_start: true });
  await assert.rejects(collect(follower), { code: "denied" });
});

test("a follower outlasts a restart, and a lower limit on waits", async (t) => {
  const own = new Server();
  t.after(() => own.remove());
  await own.start();
  const client = new Memactor({ url: own.url, token });
  const missed = Promise.withResolvers<unknown>();
  const follower = await client.follow({ bank: "b" }, { onRetry: missed.resolve });
  const items = follower[Symbol.asyncIterator]();
  await client.append(notes("b", "one"));
  assert.equal((await items.next()).value?.content, "one");
  await own.stop();
  const next = items.next();
  assert.ok(hasCode(await missed.promise, "unavailable"));
  await own.start("--set", "limits.wait_ms=1000");
  await client.append(notes("b", "two"));
  assert.equal((await next).value?.content, "two");
});
