// The Timeline view: which agent wrote and read what, newest first, with a lane for each.

import { call, isOwnRead } from "./api.js";
import { h } from "./dom.js";
import { choice, form, input, startOf, tick } from "./form.js";
import { clock, count, number } from "./format.js";
import { group, panel } from "./panel.js";
import { agentName, agentTone, current, empty, excerpt, pager, rows } from "./parts.js";
import { itemLink, link, route } from "./route.js";
import { samples } from "./samples.js";
import { tasksPanel } from "./tasks.js";

const pageSize = 40;
const mostRequests = 10;
const mostLanes = 8;
const keptTypes = ["retrieval", "compaction"];
const types = ["write", ...keptTypes, "claim", "lapse", "rollback", "forget", "sweep"];

/** A reply may hold nothing but the dashboard's reads, so a page can take several. */
async function eventsBefore({ bank, type, since, until, own, cursor, ...filter }) {
  const request = {
    bank,
    ...filter,
    types: type && [type],
    since: startOf(since),
    until: startOf(until),
  };
  const found = { events: [], keeps: false };
  for (let asked = 0; asked < mostRequests; asked++) {
    const page = await call("changes", { ...request, order: "newest", limit: 1000, cursor });
    found.keeps ||= page.events.some((event) => keptTypes.includes(event.type));
    for (const event of page.events.filter((each) => own || !isOwnRead(each))) {
      if (found.events.length === pageSize) return { ...found, cursor: found.events.at(-1).cursor };
      found.events.push(event);
    }
    if (!page.more) return found;
    cursor = page.cursor;
  }
  return { ...found, cursor };
}

function deed({ type, counts, prompt_id, ids = [] }) {
  const size = count(counts.ids ?? ids.length, "item");
  if (prompt_id) return `was given a prompt of ${count(counts.tokens, "token")}`;
  if (type === "write")
    return `wrote ${Object.entries(counts)
      .map(([name, value]) => count(value, name.replaceAll("_", " ")))
      .join(", ")}`;
  if (type === "claim" && !counts.claim)
    return counts.done
      ? "finished a task"
      : counts.release_claim
        ? "gave a task up"
        : "renewed a lease";
  return {
    retrieval: `read ${size}`,
    compaction: `folded ${count(counts.folded ?? 0, "turn")}`,
    claim: "claimed a task",
    lapse: "A lease ran out",
    rollback: `retracted ${size}`,
    forget: `erased ${size}`,
    sweep: `swept ${size}`,
  }[type];
}

function eventRow(event, lanes, shown, more) {
  const { type, agent, session, cycle, call_id, trace_id, prompt_id, duration_ms } = event;
  // The agent of a lapse is whoever came upon it, and not the worker whose lease it was.
  const acted = type !== "lapse";
  const narrow = (field, value, words) =>
    value &&
    h("a.name", { href: link({ [field]: value, cursor: null }), title: `Only ${words}` }, words);
  const lane = (each) =>
    h("i", {
      "data-tone": agentTone(each),
      class: acted && each === agent && (type === "retrieval" ? "read" : "wrote"),
    });
  const itemLine = (item) =>
    h(
      "a.text.line",
      { href: itemLink(item.id), "data-row": "", ...current(route().item === item.id) },
      excerpt(item, 200),
    );
  return h(
    "div.event",
    { "data-key": `${event.cursor} ${type}` },
    h("time", { title: event.time }, clock(event.time)),
    h("span.lanes", { "aria-hidden": "true" }, lanes.map(lane)),
    h(
      "div.deed",
      {},
      h(
        "div.meta",
        {},
        acted && agentName(agent),
        prompt_id && session
          ? h(
              "a",
              { href: link({ view: "sessions", session, prompt: prompt_id }), "data-row": "" },
              deed(event),
            )
          : h("span.detail", {}, deed(event)),
        h("span.badge", { "data-is": type }, acted ? (event.op ?? type) : type),
        h("span.gap"),
        h(
          "span.joins",
          {},
          narrow("session", session, `session ${session}`),
          narrow("in_cycle", cycle, `cycle ${cycle}`),
          narrow("trace_id", trace_id, "this trace"),
          narrow("call_id", call_id, "this call"),
          duration_ms !== undefined && h("span", {}, `${number(+duration_ms.toFixed(1))} ms`),
        ),
      ),
      shown.items.filter((item) => !item.gone).map(itemLine),
      more(shown),
    ),
  );
}

const howToKeep = () =>
  h(
    "p.note",
    {},
    "No reads, prompts or compactions are here. To keep them, run the server, and any other process that uses the store, with ",
    h("code", {}, "--set audit.keep_events=true"),
    ".",
  );

function timeline() {
  const pages = pager("cursor", ["Newest", "Newer", "Older"]);
  const sample = samples(() => shown.reload(), 2);
  const filters = [
    "type",
    "author",
    "session",
    "in_cycle",
    "call_id",
    "trace_id",
    "since",
    "until",
  ];
  const shown = panel({
    title: "Timeline",
    uses: [...filters, "own", "cursor"],
    on: "activity",
    async load(request) {
      const page = await eventsBefore(request);
      // Reads are stored in batches, a little after the writes around them.
      page.events.sort((one, other) => other.time.localeCompare(one.time));
      const items = ({ cursor, type, prompt_id, ids = [] }) =>
        sample.load(
          request.bank,
          `${cursor} ${type}`,
          prompt_id || ["forget", "rollback"].includes(type) ? [] : ids,
        );
      return { ...page, items: await Promise.all(page.events.map(items)) };
    },
    draw({ events, items, keeps, cursor }, request) {
      const lanes = [...new Set(events.map(({ agent }) => agent))].sort().slice(0, mostLanes);
      const days = Map.groupBy(events.keys(), (place) => events[place].time.slice(0, 10));
      const wantsKept = keptTypes.includes(request.type) || !filters.some((name) => request[name]);
      return [
        h("span.corner.muted", {}, "● wrote · ○ read"),
        !keeps && wantsKept && !request.cursor && howToKeep(),
        events.length
          ? rows(
              [...days].map(([day, places]) => [
                h("h3.day", {}, day),
                places.map((place) => eventRow(events[place], lanes, items[place], sample.more)),
              ]),
            )
          : empty(cursor ? "No event matches on this page." : "No event matches."),
        pages(cursor),
      ];
    },
  });
  return shown;
}

export const timelineView = () =>
  group(
    "div.stack",
    form(
      choice("Type", "type", types),
      input("Agent", "author"),
      input("Session", "session"),
      input("Cycle", "in_cycle"),
      input("Call", "call_id"),
      input("Trace", "trace_id"),
      input("Since", "since", { type: "date" }),
      input("Before", "until", { type: "date" }),
      tick("Dashboard's reads", "own"),
    ),
    group("div.beside.side-first", timeline(), tasksPanel()),
  );
