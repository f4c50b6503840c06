// Shell commands that the page suggests. Each names the store that the page shows.

import { about } from "./api.js";
import { h, plain } from "./dom.js";

const escaped = (byte) => `\\${byte.toString(8).padStart(3, "0")}`;

function shellWord(word) {
  if (/^[\w./:-]+$/.test(word)) return word;
  // The page shows an invisible character as a label, which would not survive copying.
  if (plain(word) !== word || /[\n\t]/.test(word))
    return `$'${Array.from(new TextEncoder().encode(word), escaped).join("")}'`;
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/** The path of the store's file, if the server tells it. */
export const storeFile = () =>
  about().then(
    ({ store }) => store,
    () => undefined,
  );

export function suggestion(file, operation, bank, ...words) {
  const store = file ?? new URL(".", location).href.replace(/\/$/, "");
  const flags = [`--store=${shellWord(store)}`, `--bank=${shellWord(bank)}`];
  return [
    h("pre.command", {}, ["memactor", operation, ...flags, ...words.map(shellWord)].join(" ")),
    !file && h("p.muted", {}, "Set ", h("code", {}, "MEMACTOR_TOKEN"), " to your token first."),
  ];
}
