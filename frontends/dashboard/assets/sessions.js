// The Sessions view: one conversation's token pressure and summary graph.

import { call } from "./api.js";
import { h } from "./dom.js";
import { compact, count } from "./format.js";
import { group, panel } from "./panel.js";
import { badge, empty, pager, row, rows } from "./parts.js";
import { pressureChart } from "./pressure.js";
import { link, route } from "./route.js";
import { summaryGraph } from "./summaries.js";

/** The session that was written to last, if that was recently, and otherwise the first. */
export async function activeSession(bank) {
  const { items } = await call("list", { bank, order: "newest", limit: 20 });
  const recent = items.find((item) => item.session)?.session;
  return recent ?? (await call("sessions", { bank, limit: 1 })).sessions[0]?.name;
}

export const noSessions = () => empty("No item in this bank belongs to a session.");

function sessionList() {
  const pages = pager();
  const sessionRow = ({ name, items, tokens, closed }) =>
    row(
      name,
      link({ session: name, path: null }),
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
    uses: ["cursor"],
    load: (request) => call("sessions", { ...request, limit: 50 }),
    draw: ({ sessions, cursor }) =>
      sessions.length ? [rows(sessions.map(sessionRow)), pages(cursor)] : noSessions(),
  });
}

export function sessionsView() {
  let pressure;
  const chart = pressureChart(() => tokens.paint());
  const tokens = panel({
    title: "Token pressure",
    uses: ["session"],
    load: (request) => (pressure = call("pressure", request)),
    draw: ({ points }, { session }) => [h("span.corner.name.muted", {}, session), chart(points)],
  });
  // The graph comes second, so it finds the request that the chart has just made.
  const detail = group(
    "div.stack",
    tokens,
    summaryGraph(() => pressure),
  );
  const list = sessionList();
  return {
    element: h("div.sessions", {}, list.element, detail.element),
    async update(reasons) {
      if (!route().session && (!reasons || reasons.has("change"))) {
        const asked = location.hash;
        // The list shows the same failure.
        const session = await activeSession(route().bank).catch(() => null);
        if (session && location.hash === asked) location.replace(link({ session }));
      }
      detail.element.hidden = !route().session;
      await Promise.all([list.update(reasons), detail.element.hidden || detail.update(reasons)]);
    },
  };
}
