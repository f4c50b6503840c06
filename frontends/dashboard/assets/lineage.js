// Where an item came from, what came of it, and what undoing its transaction would take along.

import { call, itemsOf } from "./api.js";
import { h } from "./dom.js";
import { count, number } from "./format.js";
import { panel } from "./panel.js";
import { button, empty, itemRow, moreButton, rows } from "./parts.js";
import { go } from "./route.js";

/** Reads only the first few of many ids, and more on request. */
function samples(reload) {
  const sizes = new Map();
  const sizeOf = (key) => sizes.get(key) ?? 5;
  return {
    load: async (bank, key, ids) => ({
      key,
      total: ids.length,
      items: await itemsOf(bank, ids.slice(0, sizeOf(key))),
    }),
    draw: ({ key, total, items }) =>
      rows(
        items.map((item) => itemRow(item)),
        moreButton(total - items.length, () => {
          sizes.set(key, sizeOf(key) + 20);
          reload();
        }),
      ),
  };
}

export function lineagePanel() {
  const sample = samples(() => lineage.reload());
  const side = (name, shown) =>
    shown.total > 0 &&
    h(
      "div.branch",
      { "data-key": name },
      h("h3", {}, `${name} · ${number(shown.total)}`),
      sample.draw(shown),
    );
  const lineage = panel({
    title: "Lineage",
    uses: ["item"],
    async load({ bank, item: id }) {
      const { ancestors, descendants } = await call("lineage", { bank, id });
      return Promise.all([
        sample.load(bank, `${id} up`, ancestors),
        sample.load(bank, `${id} down`, descendants),
      ]);
    },
    draw: ([ancestors, descendants]) =>
      ancestors.total + descendants.total
        ? [side("Derived from", ancestors), side("Led to", descendants)]
        : empty("It was derived from nothing, and nothing from it."),
  });
  return lineage;
}

const shellWord = (word) =>
  /^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

export function rollbackPanel() {
  const sample = samples(() => rollback.reload());
  const rollback = panel({
    title: "Rollback",
    uses: ["item", "preview"],
    async load({ bank, item: id, preview }) {
      const [{ transaction }] = await itemsOf(bank, [id]);
      if (!preview || !transaction) return { transaction };
      const { retracted } = await call("rollback", { bank, transaction, dry_run: true });
      return { transaction, retracted: await sample.load(bank, id, retracted) };
    },
    draw({ transaction, retracted }, { bank }) {
      if (!transaction) return empty("There is nothing to roll back.");
      const toggle = button(retracted ? "Hide preview" : "Preview rollback", () =>
        go({ preview: !retracted && "1" }),
      );
      return [
        toggle,
        retracted && [
          h(
            "p.warning",
            {},
            `A rollback would retract ${count(retracted.total, "item")}. Nothing has changed.`,
          ),
          sample.draw(retracted),
          h("pre", {}, `memactor rollback --bank=${shellWord(bank)} ${shellWord(transaction)}`),
        ],
      ];
    },
  });
  return rollback;
}
