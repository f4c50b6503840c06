// Where an item came from and what came of it, as a graph that runs from top to bottom.

import { call, hiddenItem, itemsOf, orNull } from "./api.js";
import { h, svg } from "./dom.js";
import { number } from "./format.js";
import { panel } from "./panel.js";
import { agentName, badge, empty, excerpt, row, rows, trustMark } from "./parts.js";
import { itemLink } from "./route.js";
import { samples } from "./samples.js";

const rowHeight = 56;
const railX = 46;

const sourcesOf = (item) => [...(item.derived_from ?? []), item.revises].filter(Boolean);

/** An earlier version is part of the story, for a token that may read it. */
async function orEarlierVersion(bank, item) {
  const found = item.gone && (await hiddenItem(bank, item.id));
  return found?.hidden === "superseded" ? found : item;
}

function edges(nodes, id) {
  const places = new Map(nodes.map((item, place) => [item.id, place]));
  const y = (place) => (place + 0.5) * rowHeight;
  const edge = (source, item) => {
    const [from, to] = [places.get(source), places.get(item.id)];
    const skipped = Math.abs(to - from) - 1;
    const bend = railX - (56 * skipped) / (skipped + 1.2);
    return svg("path", {
      d: `M${railX} ${y(from)}C${bend} ${y(from)} ${bend} ${y(to)} ${railX} ${y(to)}`,
      "data-from": source,
      "data-to": item.id,
      class: [source === item.revises && "revision", [source, item.id].includes(id) && "direct"]
        .filter(Boolean)
        .join(" "),
    });
  };
  return svg(
    "svg",
    { width: railX + 8, height: nodes.length * rowHeight, "aria-hidden": "true" },
    nodes.map((item) =>
      [...new Set(sourcesOf(item))]
        .filter((source) => places.has(source))
        .map((source) => edge(source, item)),
    ),
    nodes.map((item, place) =>
      svg("circle", { cx: railX, cy: y(place), r: 5, class: item.id === id && "direct" }),
    ),
  );
}

function node(item, id) {
  const open = (...children) => row(item.id, itemLink(item.id), item.id === id, children);
  if (item.gone) return open(h("span.meta", {}, h("code", {}, item.id), "Not a readable item"));
  return open(
    h(
      "span.meta",
      {},
      agentName(item.author),
      badge(item.kind),
      item.hidden && badge(item.hidden),
      h("span.gap"),
      trustMark(item.trust),
    ),
    item.id === id ? h("b", {}, "This item") : h("span.text.line", {}, excerpt(item, 160)),
  );
}

export function lineagePanel() {
  const sample = samples(() => lineage.reload(), 8);
  const lineage = panel({
    title: "Lineage",
    uses: ["item"],
    async load({ bank, item: id }) {
      const [family, [item]] = await Promise.all([
        call("lineage", { bank, id }).catch(orNull),
        itemsOf(bank, [id]),
      ]);
      if (!family) return null;
      const direct = sourcesOf(item).filter((source) => family.ancestors.includes(source));
      const nearestFirst = [...new Set([...direct, ...family.ancestors.toReversed()])];
      const [above, below] = await Promise.all([
        sample.load(bank, "above", nearestFirst),
        sample.load(bank, "below", family.descendants),
      ]);
      const inOrder = async (items, unknown) =>
        (await Promise.all(items.map((each) => orEarlierVersion(bank, each)))).sort(
          (one, other) => (one.seq ?? unknown) - (other.seq ?? unknown),
        );
      const layers = [
        inOrder(above.items, 0),
        inOrder([item], 0),
        inOrder(below.items, Number.MAX_VALUE),
      ];
      return { above, below, nodes: (await Promise.all(layers)).flat() };
    },
    draw(graph, { item: id }) {
      if (!graph) return empty("No lineage is known for this id.");
      const { above, below, nodes } = graph;
      if (nodes.length === 1) return empty("It was derived from nothing, and nothing from it.");
      return [
        h("h3", {}, `Derived from ${number(above.total)} · led to ${number(below.total)}`),
        sample.more(above),
        h("div.lineage", {}, edges(nodes, id), rows(nodes.map((item) => node(item, id)))),
        sample.more(below),
      ];
    },
  });
  return lineage;
}
