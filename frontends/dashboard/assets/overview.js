// The Overview: a bank and its server at a glance.

import { call, callAsOwner } from "./api.js";
import { chainPanel } from "./chain.js";
import { h } from "./dom.js";
import { liveEvents } from "./events.js";
import { bytes, compact, count, number, percent } from "./format.js";
import { group, panel } from "./panel.js";
import { empty, figure, itemRow, meter, rows, tiers } from "./parts.js";
import { loadPressure, pressureChart } from "./pressure.js";
import { link } from "./route.js";
import { activeSession, noSessions } from "./sessions.js";

function tierSizes(status) {
  const tier = (name) => {
    const { items, tokens, utilisation } = status.tiers[name];
    const size = `${count(items, "item")} · ${compact(tokens)} tokens`;
    return meter(
      name,
      name === "working" ? `${size} · ${percent(utilisation)} full` : size,
      utilisation,
    );
  };
  return [
    h("div.figures", {}, figure(status.items, "items"), figure(status.tokens, "tokens")),
    tiers.map(tier),
  ];
}

function queueDepths(load) {
  const bounded = (name, value, most, show) =>
    meter(name, `${show(value)} of ${show(most)}`, value / most);
  return [
    h(
      "div.figures",
      {},
      ["appends", "reads", "compactions", "events"].map((name) =>
        figure(load[`waiting_${name}`], name),
      ),
    ),
    bounded("Pending requests", load.pending_requests, load.max_pending_requests, number),
    bounded("Pending bytes", load.pending_bytes, load.max_pending_bytes, bytes),
    h(
      "p.muted",
      {},
      `${count(load.live_banks, "bank")} awake, using ${bytes(load.bank_bytes)} · cache ${bytes(load.cache_bytes)}`,
    ),
  ];
}

function activePressure() {
  const chart = pressureChart(() => shown.paint());
  const shown = panel({
    title: "Token pressure",
    async load({ bank }) {
      const session = await activeSession(bank);
      return session && { session, ...(await loadPressure({ bank, session })) };
    },
    draw: (reply) =>
      reply
        ? [
            h(
              "a.corner.name",
              { href: link({ view: "sessions", session: reply.session }) },
              reply.session,
            ),
            chart(reply.points),
          ]
        : noSessions(),
  });
  return shown;
}

export function overviewView() {
  let status;
  const sizes = panel({
    title: "Tiers",
    load: (request) => (status = call("status", request)),
    draw: tierSizes,
  });
  const queues = panel({
    title: "Queues",
    on: "tick",
    load: () => callAsOwner("load"),
    draw: queueDepths,
  });
  const latest = panel({
    title: "Latest items",
    load: (request) => call("list", { ...request, order: "newest", limit: 6 }),
    draw: ({ items }) =>
      items.length ? rows(items.map((item) => itemRow(item))) : empty("This bank has no items."),
  });
  return group(
    "div.stack",
    // The chain comes after the tiers, so it finds the request that they have just made.
    group(
      "div.thirds",
      sizes,
      chainPanel(() => status),
      queues,
    ),
    activePressure(),
    group("div.halves.uneven", latest, liveEvents(12)),
  );
}
