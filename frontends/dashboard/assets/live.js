// Turns the event stream into a log and into refreshes, few enough to leave a busy server alone.

import { dropCachedItems, isOwnRead } from "./api.js";
import { byId } from "./dom.js";
import { takePulse } from "./pulse.js";
import { route } from "./route.js";
import { signedOut } from "./sign-in.js";
import { follow } from "./stream.js";

const keptEvents = 500;
const shortestGap = 400;
const removals = ["rollback", "forget", "sweep", "missed"];

// Reads are kept apart, or they would soon push everything else out.
const log = { reads: [], others: [] };
const everyReason = ["change", "activity", "removal", "banks"];
const due = new Set();
let arrivals = 0;
let connected = false;
let stalled = false;
let paused = false;
let running = false;
let refresh;

// With `audit.log_reads`, each refresh commits audit events, which must not cause another.
const isRead = ({ type, counts }) =>
  type === "retrieval" || (type === "write" && Object.keys(counts).join() === "event");

/** The bank's events since the page opened, newest first. */
export const recentEvents = (bank, withReads) =>
  [...log.others, ...(withReads ? log.reads : [])]
    .filter((event) => !event.bank || event.bank === bank)
    .sort((one, other) => other.arrival - one.arrival);

async function schedule(...reasons) {
  for (const reason of reasons) due.add(reason);
  if (running) return;
  running = true;
  while (due.size && !paused && !document.hidden && !signedOut()) {
    const started = performance.now();
    const taken = new Set(due);
    due.clear();
    if (taken.has("removal")) dropCachedItems();
    await refresh(taken).catch(reportError);
    const rest = Math.max(shortestGap, 2 * (performance.now() - started));
    await new Promise((resume) => setTimeout(resume, Math.min(rest, 5000)));
  }
  running = false;
}

function showState() {
  const usual = paused ? "Paused" : connected ? "Live" : "Reconnecting";
  const state = stalled ? "Not answering" : usual;
  byId("stalled").hidden = !stalled;
  byId("live").textContent = state;
  byId("live").dataset.state = state;
}

export function togglePause() {
  paused = !paused;
  showState();
  schedule();
}

/** Refreshes everything, even during a pause: text that is gone must not stay on the page. */
export function refreshNow(...reasons) {
  dropCachedItems();
  return refresh(new Set([...everyReason, ...reasons])).catch(reportError);
}

/**
 * Calls `onRefresh` with a set of reasons: `event`, `activity` (an agent read or wrote), `change`,
 * `removal`, `loss` (of the bank, or the right to it), `banks` and `tick`.
 */
export function startLive(onRefresh, knowsBank) {
  refresh = onRefresh;
  byId("live").onclick = togglePause;
  const everything = () => schedule(...everyReason);
  setInterval(() => schedule("tick"), 2000);
  // Items expire, and rights lapse, without any event.
  setInterval(everything, 30000);
  takePulse({
    readable: knowsBank,
    onStall(now) {
      if (stalled && !now) everything();
      stalled = now;
      showState();
    },
    onLoss() {
      log.reads = [];
      log.others = log.others.filter((event) => event.bank !== route().bank);
      refreshNow("loss");
    },
    onShrink: refreshNow,
    onUnlisted: everything,
  });
  follow({
    onConnection(open) {
      connected = open;
      showState();
      if (open) everything();
    },
    onEvent(event) {
      if (event.type === "rejection" && isOwnRead(event)) return;
      const kept = isRead(event) ? log.reads : log.others;
      kept.push({
        ...event,
        ids: event.ids?.slice(0, 3),
        size: event.ids?.length,
        arrival: ++arrivals,
      });
      if (kept.length > keptEvents) kept.shift();
      const reasons = ["event"];
      const here = !event.bank || event.bank === route().bank;
      if (here && isRead(event) && !isOwnRead(event)) reasons.push("activity");
      if (!isRead(event) && event.type !== "rejection") {
        if (here) reasons.push("change", "activity");
        if (removals.includes(event.type) || event.counts.supersede)
          reasons.push("removal", "banks");
        if (event.bank && !knowsBank(event.bank)) reasons.push("banks");
      }
      schedule(...reasons);
    },
  });
}
