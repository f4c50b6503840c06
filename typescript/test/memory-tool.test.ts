import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmdirSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "node:test";
import { betaMemoryTool, type MemoryToolHandlers } from "@anthropic-ai/sdk/helpers/beta/memory";
import { BetaLocalFilesystemMemoryTool } from "@anthropic-ai/sdk/tools/memory/node";
import { type MemoryToolOptions, memoryFiles } from "../src/memory-tool/handlers.ts";
import { collect, packageFolder, seeded, serve, temporaryFolder } from "./support.ts";

const { server, memory } = await serve();

const NAMES = ["a", "a", "b", "b", "a.md", "é B", ".hidden", "node_modules"];
const PIECES = [
  "tea",
  "tea",
  "aa",
  "a",
  "\n",
  "\n",
  "\n\n",
  "\r\n",
  " ",
  "$&",
  "日本🚀",
  "x".repeat(700),
];

type Command = { command: string } & Record<string, unknown>;

/** Runs commands as the SDK's tool runner does. */
function runnerOf(handlers: MemoryToolHandlers) {
  const tool = betaMemoryTool(handlers);
  return async (command: Command) => String(await tool.run(tool.parse(command)));
}

function editor(options: MemoryToolOptions) {
  const files = memoryFiles(memory, options);
  const run = runnerOf(files.handlers);
  const at = (name: string) => `/memories/${name}`;
  return {
    ...files,
    run,
    create: (name: string, file_text = "text") =>
      run({ command: "create", path: at(name), file_text }),
    replace: (name: string, old_str: string, new_str: string) =>
      run({ command: "str_replace", path: at(name), old_str, new_str }),
    rename: (from: string, to: string) =>
      run({ command: "rename", old_path: at(from), new_path: at(to) }),
    delete: (name: string) => run({ command: "delete", path: at(name) }),
  };
}

async function filesIn(bank: string): Promise<Record<string, unknown>> {
  const notes = await collect(memory.each("list", { bank, tags: ["memory-file"] }));
  const files = notes.filter((note) => !note.external_id?.endsWith("/"));
  return Object.fromEntries(files.map((note) => [note.external_id, note.content]));
}

function onDisk(base: string): { files: Record<string, string>; folders: string[] } {
  const found = { files: {} as Record<string, string>, folders: [] as string[] };
  for (const entry of readdirSync(base, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isDirectory()) found.folders.push(path);
    else found.files[`/${relative(base, path)}`] = readFileSync(path, "utf8");
  }
  return found;
}

function randomCommand(pick: ReturnType<typeof seeded>, existing: string[]): Command {
  const number = (low: number, high: number) =>
    pick(Array.from({ length: high - low + 1 }, (_, n) => low + n));
  const some = (choices: string[], length: number) => Array.from({ length }, () => pick(choices));
  const text = (most: number) => some(PIECES, number(0, most)).join("");
  const fresh = () =>
    ["/memories", ...some(NAMES, pick([0, 1, 1, 2, 2, 2, 3, 3]))].join("/") +
    pick(["", "", "", "", "/", "/.", "/x/.."]);
  const known = pick([...existing, fresh()]);
  const path = pick([known, known, known, known.replace(/\/[^/]*$/, "") || "/etc", fresh()]);
  const create = { command: "create", path: fresh(), file_text: text(12) };
  const replace = { command: "str_replace", path, old_str: text(2), new_str: text(3) };
  return pick([
    ...[create, create, replace, replace, replace],
    { command: "view", path },
    { command: "view", path, view_range: [number(-1, 5), number(-2, 8)] },
    { command: "insert", path, insert_line: number(-1, 4), insert_text: text(3) },
    { command: "delete", path },
    { command: "rename", old_path: path, new_path: fresh() },
  ]);
}

/** A folder's size is left out, since the SDK gives the file system's. */
function comparable(reply: string): string | string[] {
  if (!reply.startsWith("Here're")) return reply;
  const lines = reply.split("\n").toSpliced(1, 1);
  return lines.map((line) => line.replace(/^\S+(?=\t.*\/$)/, ""));
}

for (const seed of [1, 2, 3, 4]) {
  test(`random commands agree with the SDK's file backend, seed ${seed}`, async (t) => {
    const [base, bank, pick] = [temporaryFolder(t), `random-${seed}`, seeded(seed)];
    const theirs = runnerOf(await BetaLocalFilesystemMemoryTool.init(base));
    const ours = editor({ bank }).run;
    const seen = new Set<string>();
    for (let turn = 0; turn < 300; turn++) {
      const before = onDisk(base);
      const command = randomCommand(pick, Object.keys(before.files).sort());
      const expected = await theirs(command).then(comparable, () => undefined);
      if (expected === undefined) {
        // A rename that the SDK refuses can leave the folders that it made for it.
        const made = onDisk(base).folders.filter((each) => !before.folders.includes(each));
        for (const folder of made.sort().reverse()) rmdirSync(folder);
        await assert.rejects(ours(command), { name: "MemoryToolError" }, JSON.stringify(command));
      } else {
        assert.deepEqual([command, comparable(await ours(command))], [command, expected]);
      }
      assert.deepEqual([command, await filesIn(bank)], [command, onDisk(base).files]);
      seen.add(`${command.command} ${expected === undefined}`);
    }
    assert.equal(seen.size, 12, "each command must both succeed and fail");
  });
}

test("the layout is the one that Python keeps", async () => {
  const file = join(packageFolder, "../tests/python/sdks/memory_tool_layout.json");
  const layout = JSON.parse(readFileSync(file, "utf8"));
  const { run } = editor({});
  for (const command of layout.commands) await run(command);
  const { items } = await memory.list({ ...layout.selector, include_hidden: true });
  const files = [...new Set(items.map((note) => note.metadata?.memory_file))];
  assert.deepEqual(
    items.map(({ external_id, content, hidden, metadata }) => [
      ...[external_id, content, hidden ?? null],
      ...[files.indexOf(metadata?.memory_file), metadata?.memory_paths],
    ]),
    layout.notes,
  );
  assert.equal((await memory.facts({ bank: layout.selector.bank })).text.trim(), layout.facts);
});

test("a bad path or an unknown command changes nothing", async () => {
  const { run, create } = editor({ bank: "paths" });
  await create("kept");
  const outside = ["/etc/x", "memories/x", "", "/memoriesx", "/memories/../x", "/memories/a/../.."];
  const malformed = ["/memories/a\nb", "/memories/\0", "/memories/\ud800", null, 7];
  for (const path of [...outside, ...malformed, `/memories/${"x".repeat(600)}`]) {
    await assert.rejects(run({ command: "create", path, file_text: "x" }));
    await assert.rejects(run({ command: "view", path }));
    await assert.rejects(run({ command: "delete", path }));
    await assert.rejects(run({ command: "rename", old_path: "/memories/kept", new_path: path }));
  }
  for (const command of ["erase", "toString"]) {
    await assert.rejects(run({ command, path: "/memories" }), /not implemented/);
  }
  assert.deepEqual(await filesIn("paths"), { "/memories/kept": "text" });
});

test("an error tells the model what to mend", async () => {
  const { run, create, replace } = editor({ bank: "errors" });
  const path = "/memories/f";
  await create("f", "a\nb a\nb");
  await assert.rejects(replace("f", "a\nb", ""), /in lines: 1, 2\.$/);
  await assert.rejects(replace("f", "c", ""), /does not hold `c`/);
  await assert.rejects(run({ command: "create", path }), /needs `file_text`/);
  await assert.rejects(run({ command: "view", path, view_range: [1] }), /two line numbers/);
  const insert = { command: "insert", path, insert_text: "x", insert_line: "top" };
  await assert.rejects(run(insert), /from 0 to 3/);
});

test("calls that start together run in order, and recall finds the last text", async () => {
  const files = editor({ bank: "order", trust: "user" });
  await Promise.all([
    files.create("mia", "Mia lives in Berlin"),
    files.replace("mia", "Berlin", "Lisbon"),
    files.rename("mia", "people/mia"),
    files.create("noah", "Noah lives in Oslo"),
    files.delete("noah"),
  ]);
  const { hits } = await memory.recall({ bank: "order", query: "lives" });
  assert.deepEqual(
    hits.map(({ item }) => [item.external_id, item.content, item.trust]),
    [["/memories/people/mia", "Mia lives in Lisbon", "user"]],
  );
  await memory.grant({ bank: "order", grantee: "guest", role: "read" });
  const guest = editor({ bank: "order", agent: "guest" });
  assert.deepEqual(
    (await guest.versions("/memories/people/mia")).map((each) => each.content),
    ["Mia lives in Berlin", "Mia lives in Lisbon", "Mia lives in Lisbon"],
  );
  await assert.rejects(guest.delete("people"), { code: "denied" });
});

test("erasing takes every version, and spares what moved away", async () => {
  const stored = () => Object.values(onDisk(server.folder).files).join();
  const files = editor({ bank: "erased" });
  await files.create("d/draft", "quince");
  await files.replace("d/draft", "quince", "medlar");
  await files.rename("d/draft", "d/a");
  await files.delete("d/a");
  await files.create("d/b", "walnut");
  await files.rename("d/b", "kept");
  assert.ok(stored().includes("quince"));
  assert.equal(await files.erase("/memories/d"), 5);
  assert.ok(!/quince|medlar/.test(stored()));
  assert.deepEqual(await filesIn("erased"), { "/memories/kept": "walnut" });
  await files.erase("/memories");
  assert.ok(!stored().includes("walnut"));
});

test("editors that work at once lose no line, and only one gets a name", async () => {
  const bank = "shared";
  const editors = Array.from({ length: 6 }, () => editor({ bank }));
  await editor({ bank }).create("log", "");
  const lines: string[] = [];
  for (let turn = 0; turn < 6; turn++) {
    // Half want the name for a file, and half for a folder.
    const tries = editors.map((each, who) => each.create(who % 2 ? `${turn}/inner` : `${turn}`));
    const edits = editors.map((each, who) => {
      lines.push(`${who}.${turn}`);
      const where = { path: "/memories/log", insert_line: 0 };
      return each.run({ command: "insert", ...where, insert_text: lines.at(-1) });
    });
    const lost = (await Promise.allSettled(tries)).filter((each) => each.status === "rejected");
    assert.equal(lost.length, 5);
    for (const { reason } of lost) assert.match(reason.message, /already exists|is a file/);
    await Promise.all(edits);
  }
  const { "/memories/log": log, ...rest } = await filesIn(bank);
  assert.deepEqual(String(log).trim().split("\n").sort(), lines.sort());
  assert.equal(Object.keys(rest).length, 6);
});
