// Files and folders as the notes of a bank. The Python package keeps the same layout.

import type { Memactor } from "../client.ts";
import { hasCode } from "../errors.ts";
import type { RequestOf, Schemas } from "../generated/operations.ts";
import { randomName } from "../random.ts";
import { backoff, sleep } from "../waiting.ts";
import { folderOf, lineTo, MemoryToolError, ROOT } from "./paths.ts";

type Item = Schemas["item"];
type Write = RequestOf<"transact">["writes"][number];

/** A file, or with a slash at the end of its name the marker of a folder. */
export type Note = Item & { external_id: string; content: string };

export interface MemoryToolOptions extends Pick<Schemas["new_item"], "trust" | "sensitivity"> {
  /** The bank that holds the files. `memory-tool` by default. */
  bank?: string | undefined;
  /** Act with this agent's rights. */
  agent?: string | undefined;
}

// Each change of the tree requires this fact's version and raises it, so such changes take turns.
const COUNTER = { subject: "memory-tool", name: "changes" };
const LONG_AGO = "1970-01-01T00:00:01Z";
const ATTEMPTS = 50;
const MAX_PAGE = 1000;

function isNote(item: Item): item is Note {
  return item.external_id != null && typeof item.content === "string";
}

function place(path: string, note?: Note) {
  const metadata = { memory_file: randomName(), ...note?.metadata, memory_paths: lineTo(path) };
  return { external_id: path, metadata };
}

async function identitiesOf(items: AsyncIterable<Item>): Promise<Set<unknown>> {
  const found = new Set<unknown>();
  for await (const item of items) found.add(item.metadata?.memory_file);
  found.delete(undefined);
  return found;
}

/** Tries again while another editor replaces or deletes what was read. */
async function untilFirst<T>(attempt: () => Promise<T>): Promise<T> {
  for (let failures = 0; failures < ATTEMPTS; failures++) {
    try {
      return await attempt();
    } catch (error) {
      if (!hasCode(error, "conflict", "not_found")) throw error;
      await sleep(backoff(failures, 4, 250));
    }
  }
  throw new MemoryToolError("Other editors keep changing these files. Try again.");
}

/** Every path that these methods take has been through `resolve`. */
export class Files {
  readonly #memory: Memactor;
  readonly #scope: { bank: string; agent: string | null };
  readonly #labels: object;

  constructor(memory: Memactor, { bank, agent, trust, sensitivity }: MemoryToolOptions) {
    this.#memory = memory;
    this.#scope = { bank: bank ?? "memory-tool", agent: agent ?? null };
    this.#labels = { source: "memory-tool", tags: ["memory-file"], trust, sensitivity };
  }

  async file(path: string): Promise<Note | undefined> {
    const item = await this.#get({ external_id: path });
    if (item && !isNote(item)) throw new MemoryToolError(`The file ${path} does not hold text.`);
    return item;
  }

  /** The file of this path, or all that the folder holds. */
  async *within(path: string, limit = MAX_PAGE): AsyncGenerator<Note> {
    const where = { memory_paths: path };
    for await (const item of this.#memory.each("list", { ...this.#scope, where, limit })) {
      if (isNote(item)) yield item;
    }
  }

  create(path: string, text: string): Promise<void> {
    return this.#changeTree(async () => {
      await this.#requireFree(path);
      return [this.#new(path, text)];
    });
  }

  /** `change` gives the new text and an answer. It runs again if another editor came first. */
  edit<T>(path: string, change: (text: string) => [string, T]): Promise<T> {
    return untilFirst(async () => {
      const note = await this.file(path);
      if (!note) throw new MemoryToolError(`There is no file at ${path}.`);
      const [content, answer] = change(note.content);
      if (content !== note.content) {
        const version = { id: note.id, content, time: Date.now() / 1000, ...place(path, note) };
        await this.#memory.revise({ ...this.#scope, ...version });
      }
      return answer;
    });
  }

  delete(path: string): Promise<void> {
    return this.#changeTree(async () => {
      const notes = await this.#toMove(path);
      const ends = notes.map(({ id }) => ({ op: "revise", id, expires_at: LONG_AGO }));
      return [...ends, ...(await this.#keepFolderOf(path, notes))];
    });
  }

  rename(from: string, to: string): Promise<void> {
    return this.#changeTree(async () => {
      const notes = await this.#toMove(from);
      await this.#requireFree(to);
      if (lineTo(to).includes(from)) {
        throw new MemoryToolError(`The folder ${from} cannot move into itself.`);
      }
      const moves = notes.map((note) => ({
        op: "revise",
        id: note.id,
        ...place(to + note.external_id.slice(from.length), note),
      }));
      const staysInFolder = lineTo(to).includes(folderOf(from));
      return staysInFolder ? moves : [...moves, ...(await this.#keepFolderOf(from, notes))];
    });
  }

  async versions(path: string): Promise<Item[]> {
    const found: Item[] = [];
    for (let item: Item | undefined = await this.file(path); item; ) {
      found.push(item);
      const { revises, seq }: Item = item;
      // Just before it was replaced, a version was live, and so any reader may see it.
      item = revises && seq ? await this.#get({ id: revises, at: seq - 1 }) : undefined;
    }
    return found.reverse();
  }

  async erase(path: string): Promise<number> {
    const all = { ...this.#scope, limit: MAX_PAGE };
    const here = { ...all, where: { memory_paths: path }, include_hidden: true };
    const elsewhere = { ...all, where: { memory_paths: { $eq: ROOT, $ne: path } } };
    const everHere = await identitiesOf(this.#memory.each("export_items", here));
    const movedOn = await identitiesOf(this.#memory.each("list", elsewhere));
    const files = [...everHere].filter((each) => !movedOn.has(each));
    let count = 0;
    for (let start = 0; start < files.length; start += MAX_PAGE) {
      const where = { memory_file: { $in: files.slice(start, start + MAX_PAGE) } };
      count += (await this.#memory.forget({ ...this.#scope, matching: { where } })).erased.length;
    }
    return count;
  }

  async #get(which: Omit<RequestOf<"get">, "bank">): Promise<Item | undefined> {
    try {
      return (await this.#memory.get({ ...this.#scope, ...which })).item;
    } catch (error) {
      if (hasCode(error, "not_found")) return undefined;
      throw error;
    }
  }

  #new(path: string, content: string): Write {
    return { op: "append", items: [{ content, ...this.#labels, ...place(path) }] };
  }

  async #requireFree(path: string): Promise<void> {
    if (path === ROOT || (await this.file(path)) || !(await this.within(path, 1).next()).done) {
      throw new MemoryToolError(`${path} already exists.`);
    }
    for (const folder of lineTo(path).slice(1, -1)) {
      if (await this.file(folder)) {
        throw new MemoryToolError(`${folder} is a file, so it cannot hold ${path}.`);
      }
    }
  }

  async #toMove(path: string): Promise<Note[]> {
    if (path === ROOT) throw new MemoryToolError(`${ROOT} itself cannot be deleted or renamed.`);
    const file = await this.file(path);
    if (file) return [file];
    const notes: Note[] = [];
    for await (const note of this.within(path)) notes.push(note);
    if (notes.length === 0) throw new MemoryToolError(`There is nothing at ${path}.`);
    return notes;
  }

  /** A folder exists through what it holds, so one that is emptied needs a marker. */
  async #keepFolderOf(path: string, leaving: Note[]): Promise<Write[]> {
    const folder = folderOf(path);
    if (folder === ROOT) return [];
    const ids = new Set(leaving.map((note) => note.id));
    for await (const note of this.within(folder, 16)) {
      if (!ids.has(note.id)) return [];
    }
    return [this.#new(`${folder}/`, "")];
  }

  #changeTree(plan: () => Promise<Write[]>): Promise<void> {
    return untilFirst(async () => {
      const { facts } = await this.#memory.facts({ ...this.#scope, ...COUNTER });
      const version = facts[0]?.version ?? 0;
      // The lowest trust and sensitivity, so that every writer can read it and replace it.
      const counted = { value: version + 1, trust: "external", sensitivity: "public" };
      await this.#memory.transact({
        ...this.#scope,
        writes: [...(await plan()), { op: "set_fact", ...COUNTER, ...counted }],
        require: [{ ...COUNTER, version }],
      });
    });
  }
}
