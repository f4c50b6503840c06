// Lists of items that are known by id.

import { itemsOf } from "./api.js";
import { itemRow, moreButton, rows } from "./parts.js";

/** Reads only the first few of many ids, and more on request. */
export function samples(reload, first = 5) {
  const sizes = new Map();
  const sizeOf = (key) => sizes.get(key) ?? first;
  const more = ({ key, total, items }) =>
    moreButton(total - items.length, () => {
      sizes.set(key, sizeOf(key) + 20);
      reload();
    });
  return {
    load: async (bank, key, ids) => ({
      key,
      total: ids.length,
      items: await itemsOf(bank, ids.slice(0, sizeOf(key))),
    }),
    more,
    draw: (sample) =>
      rows(
        sample.items.map((item) => itemRow(item)),
        more(sample),
      ),
  };
}
