// The Ledger view: a bank's items, newest first or as a search finds them.

import { call } from "./api.js";
import { h } from "./dom.js";
import { choice, form, input, startOf } from "./form.js";
import { clip } from "./format.js";
import { group, panel } from "./panel.js";
import { empty, itemRow, pager, rows, sensitivities, tiers, trustLevels } from "./parts.js";
import { explanation, scoreMark } from "./ranking.js";
import { route } from "./route.js";

const limit = 50;
const exactFilters = ["kind", "tier", "min_trust", "max_sensitivity", "session", "source"];

const searchForm = () =>
  form(
    h(
      "div.search",
      {},
      h("input", {
        id: "search",
        name: "query",
        type: "search",
        "aria-label": "Search",
        placeholder: "Ask a question, or look for exact text",
        autocomplete: "off",
      }),
      h(
        "select",
        { name: "mode", "aria-label": "Way to search" },
        h("option", { value: "" }, "Recall"),
        h("option", { value: "grep" }, "Exact text"),
        h("option", { value: "regex" }, "Regular expression"),
      ),
      h("button.primary", {}, "Search"),
    ),
    choice("Kind", "kind", ["note", "message", "summary", "fact"]),
    choice("Tier", "tier", tiers),
    choice("Trust at least", "min_trust", trustLevels),
    choice("Sensitivity at most", "max_sensitivity", sensitivities),
    input("Session", "session"),
    input("Source", "source"),
    input("Tag", "tag"),
    input("Since", "since", { type: "date" }),
    input("Before", "until", { type: "date" }),
  );

async function search({ query, mode, cursor, tag, since, until, ...rest }) {
  const request = { ...rest, tags: tag && [tag], since: startOf(since), until: startOf(until) };
  if (query && !mode) return call("recall", { ...request, query, k: limit });
  if (query)
    return call("grep", { ...request, pattern: query, regex: mode === "regex", limit, cursor });
  const page = await call("list", { ...request, order: "newest", limit, cursor });
  return { hits: page.items.map((item) => ({ item })), cursor: page.cursor };
}

function highlighted(snippet, pattern) {
  const literal = pattern.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return snippet
    .split(new RegExp(`(${literal})`, "iu"))
    .map((part, index) => (index % 2 ? h("mark", {}, part) : part));
}

function hitRow(hit, rank, { query, mode }) {
  if (hit.snippet !== undefined) {
    const snippet = clip(hit.snippet, 600);
    return itemRow(hit.item, { text: mode === "regex" ? snippet : highlighted(snippet, query) });
  }
  if (hit.score === undefined) return itemRow(hit.item);
  return [
    itemRow(hit.item, { lead: scoreMark(hit, rank) }),
    route().item === hit.item.id && explanation(hit, rank),
  ];
}

export function ledgerView() {
  const pages = pager();
  const results = panel({
    title: "Items",
    look: "untitled",
    reveals: true,
    uses: ["query", "mode", "cursor", "tag", "since", "until", ...exactFilters],
    load: search,
    draw: ({ hits, cursor, warnings = [] }, request) => [
      warnings.map((warning) => h("p.problem", {}, warning)),
      hits.length
        ? rows(hits.map((hit, index) => hitRow(hit, index + 1, request)))
        : empty("No item matches."),
      pages(cursor),
    ],
  });
  return group("div.stack", searchForm(), results);
}
