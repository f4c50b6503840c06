import type { Memactor } from "../client.ts";
import type { Schemas } from "../generated/operations.ts";
import * as commands from "./commands.ts";
import { Files, type MemoryToolOptions } from "./files.ts";
import { resolve } from "./paths.ts";

export type { MemoryToolOptions } from "./files.ts";
export { MemoryToolError } from "./paths.ts";

type Handler = (command: object) => Promise<string>;

/** What `betaMemoryTool` takes. A handler rejects with a message that is meant for the model. */
export interface MemoryToolHandlers {
  view: Handler;
  create: Handler;
  str_replace: Handler;
  insert: Handler;
  delete: Handler;
  rename: Handler;
}

export interface MemoryFiles {
  /** Only these are for the model, since the SDK calls whichever member a command names. */
  handlers: MemoryToolHandlers;
  /** Each version of the file, oldest first, under its earlier names too. */
  versions(path: string): Promise<Schemas["item"][]>;
  /** Erases every version of a file or of a folder's files. Gives the count of items. */
  erase(path: string): Promise<number>;
}

/** A backend for Anthropic's memory tool, whose files are the notes of a bank. */
export function memoryFiles(memory: Memactor, options: MemoryToolOptions = {}): MemoryFiles {
  const files = new Files(memory, options);
  // The SDK starts a turn's calls together, and a later one may need what an earlier one wrote.
  let previous: Promise<unknown> = Promise.resolve();
  const inTurn =
    (run: (files: Files, command: commands.Command) => Promise<string>): Handler =>
    (command) => {
      const answer = previous.then(() => run(files, command as commands.Command));
      previous = answer.catch(() => {});
      return answer;
    };
  return {
    handlers: Object.assign(Object.create(null), {
      view: inTurn(commands.view),
      create: inTurn(commands.create),
      str_replace: inTurn(commands.replace),
      insert: inTurn(commands.insert),
      delete: inTurn(commands.remove),
      rename: inTurn(commands.rename),
    } satisfies MemoryToolHandlers),
    versions: async (path) => files.versions(resolve(path)),
    erase: async (path) => files.erase(resolve(path)),
  };
}
