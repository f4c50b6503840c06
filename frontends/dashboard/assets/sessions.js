// The Sessions view: one conversation's prompts, token pressure and summary graph.

import { call } from "./api.js";
import { h, morph } from "./dom.js";
import { form, input } from "./form.js";
import { compact, count } from "./format.js";
import { group, panel } from "./panel.js";
import { badge, current, empty, pager, row, rows } from "./parts.js";
import { loadPressure, pressureChart } from "./pressure.js";
import { promptsView } from "./prompts.js";
import { link, route } from "./route.js";
import { summaryGraph } from "./summaries.js";

/** The session that was written to last, if that was recently, and otherwise the first. */
export async function activeSession(bank) {
  const { items } = await call("list", { bank, order: "newest", limit: 20 });
  const recent = items.find((item) => item.session)?.session;
  return recent ?? (await call("sessions", { bank, limit: 1 })).sessions[0]?.name;
}

export const noSessions = () => empty("No item in this bank belongs to a session.");

const listed = 50;
const mostRequests = 20;

/** The server lists sessions but does not search them, so a search reads long pages. */
async function findSessions({ bank, find, cursor }) {
  if (!find) return call("sessions", { bank, cursor, limit: listed });
  const folded = (text) => text.normalize().toLowerCase();
  const sessions = [];
  let asked = 0;
  do {
    const page = await call("sessions", { bank, cursor, limit: 1000 });
    sessions.push(...page.sessions.filter(({ name }) => folded(name).includes(folded(find))));
    cursor = page.cursor;
  } while (cursor && sessions.length < listed && ++asked < mostRequests);
  return { sessions, cursor };
}

function sessionList() {
  const pages = pager();
  const sessionRow = ({ name, items, tokens, closed }) =>
    row(
      name,
      link({ session: name, path: null, prompt: null, older: null, tab: null }),
      route().session === name,
      h("b.name", { title: name }, name),
      h(
        "span.meta",
        {},
        `${count(items, "item")} · ${compact(tokens)} tokens`,
        closed && badge("closed"),
      ),
    );
  return panel({
    title: "Sessions",
    uses: ["cursor", "find"],
    load: findSessions,
    draw: ({ sessions, cursor }, { find }) => [
      sessions.length
        ? rows(sessions.map(sessionRow))
        : find
          ? empty("No session's name matches.")
          : noSessions(),
      pages(cursor),
    ],
  });
}

function summariesView() {
  let pressure;
  const chart = pressureChart(() => tokens.paint());
  const tokens = panel({
    title: "Token pressure",
    uses: ["session"],
    load: (request) => (pressure = loadPressure(request)),
    draw: ({ points }) => chart(points),
  });
  // The graph comes second, so it finds the request that the chart has just made.
  return group(
    "div.stack.fills",
    tokens,
    summaryGraph(() => pressure),
  );
}

const tabs = new Map([
  ["prompts", { label: "Prompts", view: promptsView }],
  ["summaries", { label: "Summaries", view: summariesView }],
]);

/** Where the address names no tab: the one that it points into, or else prompts if there are any. */
async function usualTab({ bank, session, prompt, path, item }) {
  if (prompt) return "prompts";
  if (path || item) return "summaries";
  const reply = await call("prompts", { bank, session, limit: 1 }).catch(() => null);
  return reply?.prompts.length ? "prompts" : "summaries";
}

function sessionDetail() {
  const heading = h("nav.tabs", { "aria-label": "Session" });
  const element = h("div.stack", {}, heading);
  let shown;
  async function update(reasons) {
    if (route().session && !tabs.has(route().tab)) {
      const asked = location.hash;
      const tab = await usualTab(route());
      if (location.hash === asked) location.replace(link({ tab }));
      return;
    }
    const { session, tab } = route();
    element.hidden = !session;
    if (!session) return;
    morph(
      heading,
      h("h2.name", { title: session }, session),
      [...tabs].map(([name, { label }]) =>
        h("a.button", { href: link({ tab: name }), ...current(name === tab) }, label),
      ),
    );
    if (shown?.tab !== tab) {
      shown?.element.remove();
      shown = { tab, ...tabs.get(tab).view() };
      element.append(shown.element);
    }
    await shown.update(reasons);
  }
  return { element, update };
}

export function sessionsView() {
  const search = form(input("Find a session", "find", { type: "search" }));
  const parts = group(
    "div.sessions",
    group("div.stack.picker", search, sessionList()),
    sessionDetail(),
  );
  return {
    element: parts.element,
    async update(reasons) {
      if (!route().session && (!reasons || reasons.has("change"))) {
        const asked = location.hash;
        // The list shows the same failure.
        const session = await activeSession(route().bank).catch(() => null);
        if (session && location.hash === asked) location.replace(link({ session }));
      }
      await parts.update(reasons);
    },
  };
}
