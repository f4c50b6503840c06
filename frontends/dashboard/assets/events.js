// The Events view: what the server reports as it happens, and the bank's stored audit trail.

import { call } from "./api.js";
import { h } from "./dom.js";
import { choice, form, input, tick } from "./form.js";
import { clip, clock, count, moment, number, textOf } from "./format.js";
import { recentEvents } from "./live.js";
import { group, panel } from "./panel.js";
import { badge, empty, pager, row, rows } from "./parts.js";
import { itemLink } from "./route.js";

const types = [
  "write",
  "rollback",
  "forget",
  "sweep",
  "claim",
  "lapse",
  "compaction",
  "tier_move",
  "retrieval",
  "rejection",
];

const joined = (...parts) => parts.flat().filter(Boolean).join(" · ");

function eventRow(key, id, heading, text) {
  const lines = [h("span.meta", {}, heading), text && h("span.text.clamp", {}, text)];
  return id ? row(key, itemLink(id), false, lines) : h("div.row", { "data-key": key }, lines);
}

function liveRow(event) {
  const counts = Object.entries(event.counts).map(
    ([name, value]) => `${name.replaceAll("_", " ")}: ${number(value)}`,
  );
  const detail = joined(
    event.op,
    event.agent && `by ${event.agent}`,
    event.code,
    event.from && `${event.from} → ${event.to}`,
    counts.length ? counts : event.size && count(event.size, "item"),
  );
  return eventRow(event.arrival, event.ids?.[0], [
    h("time", {}, clock(event.time)),
    badge(event.type),
    h("span.name.detail", { title: detail }, detail),
    h("span.gap"),
    event.seq > 0 && h("span", {}, `seq ${number(event.seq)}`),
  ]);
}

export const liveEvents = (limit, uses = []) =>
  panel({
    title: "Live events",
    uses,
    on: "event",
    load: ({ bank, type, reads }) =>
      recentEvents(bank, reads || type === "retrieval")
        .filter((event) => !type || event.type === type)
        .slice(0, limit),
    draw: (events) =>
      events.length
        ? rows(events.map(liveRow))
        : empty("Listening. Writes by any process appear here."),
  });

const outputText = (output) =>
  Object.getPrototypeOf(output) === Object.prototype
    ? joined(Object.entries(output).map(([name, value]) => `${name}: ${textOf(value)}`))
    : textOf(output);

function auditRow(event) {
  const detail = joined(
    event.count && count(event.count, "item"),
    event.author && `by ${event.author}`,
    event.cycle && `cycle ${event.cycle}`,
    event.model,
    event.tokens_in && `${number(event.tokens_in)} in`,
    event.tokens_out && `${number(event.tokens_out)} out`,
    event.elapsed_ms && `${number(event.elapsed_ms)} ms`,
    event.reason,
  );
  return eventRow(
    event.id,
    event.ids[0],
    [
      h("time", {}, moment(event.time)),
      badge(event.type),
      event.retracted && badge("retracted"),
      h("span.name.detail", { title: detail }, detail),
      h("span.gap"),
      h("code.wide", {}, event.transaction),
    ],
    clip(outputText(event.output ?? ""), 400),
  );
}

function auditTrail() {
  const pages = pager();
  return panel({
    title: "Audit trail",
    uses: ["cycle", "cursor"],
    load: (request) => call("audit", { ...request, limit: 100 }),
    draw: ({ events, totals, cursor }) => [
      h(
        "p.muted",
        {},
        joined(
          `${count(totals.events, "event")}, oldest first`,
          totals.tokens_in && `${count(totals.tokens_in, "token")} in`,
          totals.tokens_out && `${count(totals.tokens_out, "token")} out`,
        ),
      ),
      rows(events.map(auditRow)),
      pages(cursor),
    ],
  });
}

export const eventsView = () =>
  group(
    "div.halves",
    group(
      "div.stack",
      form(choice("Type", "type", types), tick("Include reads", "reads")),
      liveEvents(200, ["type", "reads"]),
    ),
    group("div.stack", form(input("Cycle", "cycle")), auditTrail()),
  );
