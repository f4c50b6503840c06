// The six commands. Their replies are those that the SDK's file backend gives to the model.

import type { Files } from "./files.ts";
import { MemoryToolError, ROOT, resolve } from "./paths.ts";

/** What the model sent. The SDK does not check it. */
export type Command = Readonly<Record<string, unknown>>;

const MAX_LINES = 999_999;
const LISTED_DEPTH = 2;
const LINES_AROUND = 2;

function textOf(command: Command, field: string): string {
  const value = command[field];
  if (typeof value !== "string") {
    throw new MemoryToolError(`The command needs \`${field}\`, as text.`);
  }
  if (!value.isWellFormed()) {
    throw new MemoryToolError(`\`${field}\` holds half of a surrogate pair.`);
  }
  return value;
}

function numbered(lines: string[], start: number, end: number | undefined): string {
  return lines
    .slice(start, end)
    .map((line, index) => `${String(start + index + 1).padStart(6)}\t${line}`)
    .join("\n");
}

function sizeOf(bytes: number): string {
  let [count, unit] = [bytes, 0];
  for (; count >= 1024 && unit < 3; unit++) count /= 1024;
  return count.toFixed(Number.isInteger(count) ? 0 : 1) + "BKMG"[unit];
}

/** By name, with a folder's entries right after it. */
function inTreeOrder(one: string, other: string): number {
  return one.replaceAll("/", "\0") < other.replaceAll("/", "\0") ? -1 : 1;
}

async function listing(files: Files, path: string, given: string): Promise<string> {
  let exists = path === ROOT;
  let total = 0;
  const sizes = new Map<string, number>();
  for await (const note of files.within(path)) {
    const size = new TextEncoder().encode(note.content).length;
    exists = true;
    total += size;
    const names = note.external_id.slice(path.length + 1).split("/");
    for (const [index, name] of names.slice(0, LISTED_DEPTH).entries()) {
      if (name === "" || name.startsWith(".") || name === "node_modules") break;
      const entry = names.slice(0, index + 1).join("/") + (index + 1 < names.length ? "/" : "");
      sizes.set(entry, (sizes.get(entry) ?? 0) + size);
    }
  }
  if (!exists) throw new MemoryToolError(`There is nothing at ${given}.`);
  return [
    `Here're the files and directories up to 2 levels deep in ${given}, excluding hidden items and node_modules:`,
    `${sizeOf(total)}\t${given}`,
    ...[...sizes]
      .sort(([one], [other]) => inTreeOrder(one, other))
      .map(([entry, size]) => `${sizeOf(size)}\t${path}/${entry}`),
  ].join("\n");
}

function rangeOf(command: Command): [number, number] {
  const range = command.view_range ?? [];
  if (Array.isArray(range) && range.length === 0) return [1, -1];
  if (Array.isArray(range) && range.length === 2 && range.every(Number.isInteger)) {
    return [range[0], range[1]];
  }
  throw new MemoryToolError(
    "`view_range` must be two line numbers, of which the second may be -1.",
  );
}

export async function view(files: Files, command: Command): Promise<string> {
  const given = textOf(command, "path");
  const path = resolve(given);
  const note = await files.file(path);
  if (!note) return listing(files, path, given);
  const lines = note.content.split("\n");
  if (lines.length > MAX_LINES) {
    throw new MemoryToolError(`The file ${given} has more than 999,999 lines.`);
  }
  const [first, last] = rangeOf(command);
  const shown = numbered(lines, Math.max(first, 1) - 1, last === -1 ? undefined : last);
  return `Here's the content of ${given} with line numbers:\n${shown}`;
}

export async function create(files: Files, command: Command): Promise<string> {
  const given = textOf(command, "path");
  await files.create(resolve(given), textOf(command, "file_text"));
  return `File created successfully at: ${given}`;
}

export async function replace(files: Files, command: Command): Promise<string> {
  const [given, old] = [textOf(command, "path"), textOf(command, "old_str")];
  const replacement = command.new_str == null ? "" : textOf(command, "new_str");
  const breaksIn = (text: string) => text.split("\n").length - 1;
  const refuse = (why: string) => new MemoryToolError(`Nothing was replaced: ${why}.`);
  const snippet = await files.edit(resolve(given), (text) => {
    if (old === "" && text !== "") throw refuse("`old_str` is empty");
    const pieces = old === "" ? ["", ""] : text.split(old);
    let line = -breaksIn(old);
    const places = pieces.slice(0, -1).map((piece) => {
      line += breaksIn(old) + breaksIn(piece);
      return line;
    });
    if (places.length === 0) throw refuse(`${given} does not hold \`${old}\``);
    if (places.length > 1) {
      const numbers = [...new Set(places)].map((each) => each + 1).join(", ");
      throw refuse(`\`${old}\` occurs more than once, in lines: ${numbers}`);
    }
    const changed = pieces.join(replacement);
    const first = Math.max(line - LINES_AROUND, 0);
    return [changed, numbered(changed.split("\n"), first, line + LINES_AROUND + 1)];
  });
  return `The memory file has been edited. Here is the snippet showing the change (with line numbers):\n${snippet}`;
}

export async function insert(files: Files, command: Command): Promise<string> {
  const given = textOf(command, "path");
  const added = textOf(command, "insert_text").replace(/\n$/, "");
  const after = Number.isInteger(command.insert_line) ? Number(command.insert_line) : -1;
  return files.edit(resolve(given), (text) => {
    const lines = text.split("\n");
    if (after < 0 || after > lines.length) {
      throw new MemoryToolError(`\`insert_line\` must be a number from 0 to ${lines.length}.`);
    }
    return [lines.toSpliced(after, 0, added).join("\n"), `The file ${given} has been edited.`];
  });
}

export async function remove(files: Files, command: Command): Promise<string> {
  const given = textOf(command, "path");
  await files.delete(resolve(given));
  return `Successfully deleted ${given}`;
}

export async function rename(files: Files, command: Command): Promise<string> {
  const [from, to] = [textOf(command, "old_path"), textOf(command, "new_path")];
  await files.rename(resolve(from), resolve(to));
  return `Successfully renamed ${from} to ${to}`;
}
