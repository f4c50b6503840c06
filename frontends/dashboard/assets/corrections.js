// The four ways to correct an item: how each is previewed, and how it is carried out.

import { call, write } from "./api.js";
import { count } from "./format.js";

/** A fact has a value, and anything else has content. */
export const revisedField = (item) => (item.kind === "fact" ? "value" : "content");

// `preview` gives the `ids` that would go, and may give `notes`. `commit` gives what happened.
export const corrections = {
  revise: {
    label: "Revise",
    title: "Revision",
    effect: "supersede",
    async preview(bank, item) {
      const { descendants } = await call("lineage", { bank, id: item.id });
      return {
        ids: descendants,
        notes: [
          descendants.length > 0 && "Of these, copies and messages that only quote it stay.",
          item.kind === "message" && "The session's later turns are written again under new ids.",
        ],
      };
    },
    confirm: () => "Save the revision",
    async commit(bank, item, draft) {
      const { id } = await write("revise", { bank, id: item.id, [revisedField(item)]: draft });
      return { next: id, words: "Nothing changed." };
    },
  },
  retract: {
    label: "Retract",
    title: "Retraction",
    effect: "retract",
    command: (item) => ["retract", item.id],
    async preview(bank, { id }) {
      const { retracted, restored } = await call("retract", { bank, ids: [id], dry_run: true });
      const back = `${count(restored.length, "earlier version")} would stand again.`;
      return { ids: retracted, notes: [restored.length > 0 && back] };
    },
    confirm: (size) => `Retract ${size}`,
    async commit(bank, { id }) {
      const { retracted } = await write("retract", { bank, ids: [id] });
      return { words: `Retracted ${count(retracted.length, "item")}.` };
    },
  },
  rollback: {
    label: "Roll back",
    title: "Rollback",
    effect: "retract",
    command: (item) => ["rollback", item.transaction],
    async preview(bank, { transaction }) {
      const { retracted } = await call("rollback", { bank, transaction, dry_run: true });
      return { ids: retracted, notes: [`It undoes all of transaction ${transaction}.`] };
    },
    confirm: (size) => `Roll back ${size}`,
    async commit(bank, { transaction }) {
      const { retracted } = await write("rollback", { bank, transaction });
      return { words: `Rolled back ${count(retracted.length, "item")}.` };
    },
  },
  forget: {
    label: "Forget",
    title: "Erasure",
    effect: "erase",
    command: (item) => ["forget", item.id],
    async preview(bank, { id }) {
      const reply = await call("forget", { bank, ids: [id], dry_run: true });
      const elsewhere = (reply.other_banks ?? []).map(
        (other) =>
          `It also erases ${count(other.erased.length, "item")} in the bank ${other.bank}.`,
      );
      return { ids: reply.erased, notes: [...elsewhere, "This cannot be undone."] };
    },
    confirm: (size) => `Erase ${size} for good`,
    async commit(bank, { id }) {
      const { erased, state, waiting_for } = await write("forget", { bank, ids: [id] });
      const waits = waiting_for.length ? `, waiting for: ${waiting_for.join("; ")}` : "";
      return { words: `Erased ${count(erased.length, "item")}. State: ${state}${waits}.` };
    },
  },
};

const granted = (request) =>
  request.then(
    () => true,
    (error) => {
      if (error.code === "denied") return false;
      throw error;
    },
  );

/** The names of the corrections that this token's role allows on an item. */
export async function allowedOn(bank, item) {
  const admin = await granted(call("grants", { bank }));
  if (item.hidden) return admin ? ["forget"] : [];
  if (!admin && !(await granted(call("retract", { bank, ids: [item.id], dry_run: true }))))
    return [];
  return [item.kind !== "summary" && "revise", "retract", "rollback", admin && "forget"].filter(
    Boolean,
  );
}
