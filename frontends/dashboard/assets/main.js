// Starts the page, and shows the view and the item that the address names.

import { call, callAsOwner } from "./api.js";
import { clusterView } from "./cluster.js";
import { storeFile, suggestion } from "./commands.js";
import { byId, h, morph, plain } from "./dom.js";
import { eventsView } from "./events.js";
import { factsView } from "./facts.js";
import { inspectorView } from "./inspector.js";
import { startKeyboard } from "./keyboard.js";
import { ledgerView } from "./ledger.js";
import { startLive } from "./live.js";
import { overviewView } from "./overview.js";
import { panel } from "./panel.js";
import { go, link, route } from "./route.js";
import { sessionsView } from "./sessions.js";
import { signedOut, startSignIn, takeToken } from "./sign-in.js";
import { startTheme } from "./theme.js";
import { timelineView } from "./timeline.js";

const views = new Map([
  ["overview", overviewView],
  ["sessions", sessionsView],
  ["ledger", ledgerView],
  ["facts", factsView],
  ["events", eventsView],
  ["timeline", timelineView],
  ["cluster", clusterView],
]);

let banks = [];
let clustered = false;
let shown = {};
let inspector;

const titleOf = (view) => view[0].toUpperCase() + view.slice(1);

const welcomeView = () =>
  panel({
    title: "No banks yet",
    look: "welcome",
    on: "banks",
    // Asks again, so that a failure is shown as one and not as an empty store.
    load: () => call("banks", { limit: 1 }).then(storeFile),
    draw: (file) => [
      h("p", {}, "The first bank that you may read will appear here as soon as it is written."),
      suggestion(file, "append", "team", "The launch moved to May"),
    ],
  });

async function loadStore() {
  // If these fail, the last answers stay, and the panels report the cause.
  const listing = await call("banks", { limit: 1000 }).catch(() => null);
  banks = listing?.banks.map(({ name }) => name) ?? banks;
  if (listing && !clustered)
    clustered = (await callAsOwner("cluster").catch(() => null))?.nodes.length > 0;
}

function drawBar(view, bank) {
  const names = !bank || banks.includes(bank) ? banks : [bank, ...banks];
  morph(
    byId("bank"),
    names.map((name) => h("option", { value: name, "data-key": name }, plain(name))),
  );
  if (byId("bank").value !== bank) byId("bank").value = bank;
  byId("bank").hidden = !bank;
  const tab = (name) =>
    h("a", { href: link({ view: name }), "aria-current": name === view && "page" }, titleOf(name));
  morph(
    byId("views"),
    [...views.keys()].filter((name) => clustered || name !== "cluster").map(tab),
  );
  document.title = [titleOf(view), bank && plain(bank), "memactor"].filter(Boolean).join(" · ");
}

function show(reasons) {
  if (signedOut()) return;
  if (!views.has(route().view)) history.replaceState(null, "", link({ view: "overview" }));
  if (!route().bank && banks.length) {
    history.replaceState(null, "", link({ ...route(), bank: banks[0] }));
  }
  const { view, bank, item } = route();
  drawBar(view, bank);
  if (shown.view !== view || shown.bank !== bank) {
    shown = { view, bank, ...(bank || view === "cluster" ? views.get(view) : welcomeView)() };
    byId("view").replaceChildren(shown.element);
    byId("view").scrollTop = 0;
  }
  if (shown.cursor !== route().cursor) byId("view").scrollTop = 0;
  shown.cursor = route().cursor;
  if (inspector?.item !== item) {
    if (byId("inspector").contains(document.activeElement))
      byId(item ? "inspector" : "view").focus();
    inspector = item && bank ? { item, ...inspectorView() } : undefined;
    byId("inspector").replaceChildren(inspector?.element ?? "");
    byId("inspector").hidden = !inspector;
  }
  return Promise.all([shown.update(reasons), inspector?.update(reasons)]);
}

async function refresh(reasons) {
  if (reasons.has("loss")) {
    // Drawn afresh, so that nothing old waits on the page for its replacement.
    shown = {};
    inspector = undefined;
    show();
  }
  if (reasons.has("banks")) await loadStore();
  await show(reasons);
}

startTheme();
startSignIn();
addEventListener("hashchange", () => {
  if (takeToken()) location.reload();
  else if (!byId("app").hidden) show();
});
await loadStore();
if (!signedOut()) {
  byId("app").hidden = false;
  byId("bank").onchange = ({ target }) => go({ bank: target.value });
  startKeyboard(show);
  show();
  startLive(refresh, (bank) => banks.includes(bank) || banks.length === 1000);
}
