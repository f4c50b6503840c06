// Small pieces that several views draw.

import { h } from "./dom.js";
import { clip, count, moment, number, textOf } from "./format.js";
import { itemLink, link, route } from "./route.js";

export const trustLevels = ["external", "inferred", "user", "verified"];
export const sensitivities = ["public", "internal", "confidential", "restricted"];
export const tiers = ["working", "session", "semantic"];

export const empty = (...words) => h("p.empty", {}, words);
export const current = (yes) => ({ "aria-current": yes && "true" });
export const badge = (name) => h("span.badge", { "data-is": name }, name);

const toneCount = 6;
const tones = new Map();

/** Agents take the colours in turn, as the page first meets them. The owner has none. */
export function agentTone(agent) {
  if (!agent) return "owner";
  if (!tones.has(agent)) tones.set(agent, tones.size % toneCount);
  return tones.get(agent);
}

export const agentName = (agent) =>
  h(
    "b.name.agent",
    { "data-tone": agentTone(agent), title: agent ?? "The store's owner" },
    agent ?? "owner",
  );

export function trustMark(trust) {
  const bars = trustLevels.map((_, level) => h(level <= trustLevels.indexOf(trust) ? "i.on" : "i"));
  return h(
    "span.trust",
    { "data-is": trust, title: `Trust: ${trust}` },
    h("span", {}, bars),
    trust,
  );
}

export const marks = ({ trust, sensitivity }) => [
  trust && trustMark(trust),
  sensitivity &&
    h("span.badge", { "data-is": sensitivity, title: `Sensitivity: ${sensitivity}` }, sensitivity),
];

export function speaker({ source, author, kind, depth, message }) {
  if (kind === "summary") return `depth ${depth}`;
  return ["unknown", author].includes(source) && typeof message?.role === "string"
    ? message.role
    : source;
}

export const excerpt = (item, length = 400) => clip(textOf(item.content ?? ""), length);

export const row = (key, href, selected, ...children) =>
  h("a.row", { href, "data-key": key, "data-row": "", ...current(selected) }, children);

export const rows = (...children) => h("div.rows", { "data-rows": "" }, children);

export function itemRow(item, { text = excerpt(item), lead, tail } = {}) {
  const open = (...children) => row(item.id, itemLink(item.id), route().item === item.id, children);
  if (item.gone) return open(h("span.meta", {}, h("code", {}, item.id), "Not a readable item"));
  return open(
    h(
      "span.meta",
      {},
      lead,
      badge(item.kind),
      h("b.name", {}, speaker(item)),
      item.session && h("span.name.wide", {}, item.session),
      item.pinned && badge("pinned"),
      h("span.gap"),
      marks(item),
      h("span.wide", {}, item.tier),
      h("time.wide", {}, moment(item.time)),
    ),
    h("span.text.clamp", {}, text),
    tail,
  );
}

/** Name and value pairs, less those without a value. */
export const pairs = (entries) =>
  h(
    "dl.fields",
    {},
    Object.entries(entries)
      .filter(([, value]) => ![null, undefined, false, ""].includes(value))
      .map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
  );

export const meter = (name, value, share, look = name) =>
  h(
    "div.meter",
    { "data-is": look },
    h("span", {}, name),
    h("span.muted", {}, value),
    h("span.track", {}, h("i", { style: { width: `${Math.min(share || 0, 1) * 100}%` } })),
  );

export const figure = (value, name) =>
  h(
    "div.figure",
    {},
    h("b", {}, typeof value === "number" ? number(value) : value),
    h("span", {}, name),
  );

export const button = (name, onclick) => h("button", { type: "button", onclick }, name);

export const moreButton = (left, onclick) =>
  left > 0 &&
  h("button.more", { type: "button", onclick }, `Show more (${count(left, "item")} left)`);

/** Draws links to neighbouring pages. Cursors only lead forward, so it remembers the way back. */
export function pager(
  field = "cursor",
  [first, back, on] = ["First", "Previous", "Next"],
  also = {},
) {
  const before = new Map();
  return (next) => {
    const here = route()[field] ?? "";
    if (next) before.set(next, here);
    if (!next && !here) return null;
    const step = (name, cursor) =>
      h("a.button", { href: link({ ...also, [field]: cursor }), "data-key": name }, name);
    return h(
      "nav.pager",
      { "aria-label": "Pages" },
      here && step(first, null),
      here && before.has(here) && step(back, before.get(here)),
      next && step(on, next),
    );
  };
}

export const table = (names, lines) =>
  h(
    "div.scroller",
    {},
    h(
      "table",
      {},
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          names.map((name) => h("th", { scope: "col" }, name)),
        ),
      ),
      h(
        "tbody",
        {},
        lines.map((cells) =>
          h(
            "tr",
            {},
            cells.map((cell) => h("td", {}, cell)),
          ),
        ),
      ),
    ),
  );
