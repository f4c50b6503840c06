export const ROOT = "/memories";

/** A command that cannot be carried out. The message is for the model. */
export class MemoryToolError extends Error {
  override readonly name = "MemoryToolError";
}

/** The one spelling of a path within /memories. */
export function resolve(given: string): string {
  const outside = () => new MemoryToolError(`The path ${given} is outside ${ROOT}.`);
  if (given !== ROOT && !given.startsWith(`${ROOT}/`)) throw outside();
  if (/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}]/u.test(given)) {
    throw new MemoryToolError("A path cannot hold a control character.");
  }
  const names: string[] = [];
  for (const name of given.normalize("NFC").split("/").slice(2)) {
    if (name === "..") {
      if (names.pop() === undefined) throw outside();
    } else if (name !== "" && name !== ".") {
      names.push(name);
    }
  }
  return [ROOT, ...names].join("/");
}

/** /memories, each folder on the way, and the path itself. */
export function lineTo(path: string): string[] {
  const names = path.split("/").filter((name) => name !== "");
  return names.map((_, index) => `/${names.slice(0, index + 1).join("/")}`);
}

export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/"));
}
