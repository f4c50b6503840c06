// The summary graph, a column for each level that has been opened, down to the original turns.

import { call, itemsOf, orNull } from "./api.js";
import { h, morph, svg } from "./dom.js";
import { compact, count, moment } from "./format.js";
import { panel } from "./panel.js";
import { current, empty, excerpt, speaker } from "./parts.js";
import { fields, itemLink, link, route } from "./route.js";

const rootsInPage = 30;
const tokensInPage = 6000;

const pathOf = (text) => text?.split(",") ?? [];

async function sourcesOf(bank, id, pages, wanted) {
  const column = { key: id, about: await call("describe", { bank, id }), items: [] };
  const lacksWanted = () =>
    column.about.children.includes(wanted) && !column.items.some((item) => item.id === wanted);
  let cursor;
  do {
    const page = await call("expand", { bank, id, cursor, max_tokens: tokensInPage });
    column.items.push(...page.items);
    cursor = page.cursor;
  } while (cursor && (--pages > 0 || lacksWanted()));
  return { ...column, more: Boolean(cursor) };
}

/** The summaries from the top down to an item, or null if it is beneath none of `roots`. */
async function pathTo(bank, roots, id) {
  if (roots.includes(id)) return [];
  const above = new Set((await call("lineage", { bank, id }).catch(orNull))?.descendants);
  const path = [];
  for (let level = roots; !level.includes(id);) {
    const next = level.find((each) => above.has(each));
    if (!next) return null;
    path.push(next);
    level = (await call("describe", { bank, id: next })).children;
  }
  return path;
}

function node(item, level, path) {
  const folds = item.kind === "summary";
  const above = path.slice(0, level);
  const href = folds
    ? link({ path: [...above, item.id].join(), item: route().item && item.id, preview: null })
    : link({ path: above.join(), item: item.id, preview: null });
  return h(
    "a.node",
    {
      href,
      "data-key": item.id,
      "data-row": "",
      "data-kind": item.kind,
      "aria-expanded": folds && String(path[level] === item.id),
      ...current(route().item === item.id),
    },
    h(
      "span.meta",
      {},
      h(folds ? "b.depth" : "b.name", {}, speaker(item)),
      h("span.gap"),
      folds ? `${count(item.derived_from.length, "source")} ›` : count(item.tokens, "token"),
    ),
    h("span.text.clamp", {}, excerpt(item, 240)),
  );
}

function caption({ key, about, total }) {
  if (!about) return h("h3", {}, `Top level · ${count(total, "item")}`);
  return h(
    "h3",
    { title: `${moment(about.since)} to ${moment(about.until)}` },
    h("a", { href: itemLink(key) }, "Summary"),
    ` ${compact(about.source_tokens)} → ${compact(about.tokens)} tokens`,
  );
}

/** Joins each open summary to those of its sources that are scrolled into sight. */
function drawEdges(body) {
  for (const edges of body.querySelectorAll(".edges")) {
    const frame = edges.getBoundingClientRect();
    const middle = (element) => {
      const { top, height } = element.getBoundingClientRect();
      return top + height / 2 - frame.top;
    };
    const parent = edges.previousSibling.querySelector("[aria-expanded=true]");
    const start = parent ? middle(parent) : 0;
    const bend = frame.width / 2;
    const curves = [...edges.nextSibling.querySelectorAll(".node")]
      .map(middle)
      .filter((end) => end > 0 && end < frame.height)
      .map((end) =>
        svg("path", { d: `M0 ${start}C${bend} ${start} ${bend} ${end} ${frame.width} ${end}` }),
      );
    morph(edges, curves);
  }
}

/** `top()` gives the latest reply of `pressure`. */
export function summaryGraph(top) {
  const pages = new Map();
  const pagesOf = (key) => pages.get(key) ?? 1;
  let deepest;

  function column(shown, level, path) {
    const more = () => {
      pages.set(shown.key, pagesOf(shown.key) + 1);
      graph.reload();
    };
    return [
      level > 0 && svg("svg.edges", { "aria-hidden": "true" }),
      h(
        "div.column",
        { "data-key": shown.key },
        caption(shown),
        h(
          "div.nodes",
          { "data-rows": "" },
          shown.items.filter((item) => !item.gone).map((item) => node(item, level, path)),
          shown.more && h("button.more", { type: "button", onclick: more }, "Show more"),
          !shown.more &&
            shown.total > shown.items.length &&
            empty("The ledger has the later turns."),
        ),
      ),
    ];
  }

  const graph = panel({
    title: "Summary graph",
    look: "grows",
    uses: ["session", "path", "item"],
    reveals: true,
    async load({ bank, session, path: asked, item }) {
      const { roots, root_count: total } = await top();
      const key = `session ${session}`;
      const found = item && !pathOf(asked).includes(item) && (await pathTo(bank, roots, item));
      const path = found || pathOf(asked);
      const trail = [...path, item];
      const needed = Math.ceil((roots.indexOf(trail[0]) + 1) / rootsInPage);
      pages.set(key, Math.max(pagesOf(key), needed));
      const [items, ...below] = await Promise.all([
        itemsOf(bank, roots.slice(0, pagesOf(key) * rootsInPage)),
        ...path.map((id, level) =>
          sourcesOf(bank, id, pagesOf(id), trail[level + 1]).catch(orNull),
        ),
      ]);
      const open = below.includes(null) ? below.slice(0, below.indexOf(null)) : below;
      return { path, columns: [{ key, items, total, more: items.length < roots.length }, ...open] };
    },
    draw({ path, columns }) {
      if (!columns[0].total) return empty("This session has no turns.");
      const folded = columns[0].items.some((item) => item.kind === "summary");
      return h(
        "div.graph",
        {},
        columns.map((each, level) => column(each, level, path)),
        columns.length === 1 &&
          empty(
            folded
              ? "Open a summary to see what it was made from."
              : "No turn has been summarised yet.",
          ),
      );
    },
    after(body) {
      const shown = JSON.stringify(fields("path", "item"));
      if (shown !== deepest) {
        for (const open of body.querySelectorAll("[aria-expanded=true]"))
          open.scrollIntoView({ block: "nearest" });
        body.firstChild.scrollLeft = body.firstChild.scrollWidth;
      }
      drawEdges(body);
      deepest = shown;
    },
  });
  graph.element.addEventListener("scroll", () => drawEdges(graph.element), true);
  return graph;
}
