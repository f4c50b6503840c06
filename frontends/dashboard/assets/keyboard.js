// The shortcuts that index.html lists.

import { byId } from "./dom.js";
import { closeInspector } from "./inspector.js";
import { togglePause } from "./live.js";
import { link, route } from "./route.js";
import { toggleTheme } from "./theme.js";

const firstRow = (within) =>
  within?.querySelector("[data-row]:is([aria-expanded=true], [aria-current])") ??
  within?.querySelector("[data-row]");

function step(by) {
  const focused = document.activeElement;
  const list = focused.closest("[data-rows]");
  if (!list) return firstRow(focused.closest("aside") ?? byId("view"))?.focus();
  const stops = [...list.querySelectorAll("[data-row], .more")];
  stops[stops.indexOf(focused) + by]?.focus();
}

function cross(by) {
  const columns = [...document.querySelectorAll(".column")];
  firstRow(columns[columns.indexOf(document.activeElement.closest(".column")) + by])?.focus();
}

/** `show` draws the view that the address names. */
export function startKeyboard(show) {
  const showHelp = () => byId("shortcuts").showModal();
  const anywhere = {
    "/"() {
      history.pushState(null, "", link({ view: "ledger" }));
      // At once, so that the next key already lands in the field.
      show();
      byId("search")?.select();
    },
    j: () => step(1),
    k: () => step(-1),
    i: () => byId("inspector").focus(),
    b: () => byId("bank").focus(),
    p: togglePause,
    t: toggleTheme,
    "?": showHelp,
    Escape: () => route().item && closeInspector(),
  };
  const inRows = { ArrowDown: () => step(1), ArrowUp: () => step(-1) };
  const inBars = { ArrowRight: () => step(1), ArrowLeft: () => step(-1) };
  const inGraph = { ArrowRight: () => cross(1), ArrowLeft: () => cross(-1) };

  byId("help").onclick = showHelp;
  byId("close-shortcuts").onclick = () => byId("shortcuts").close();
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (byId("app").hidden || byId("shortcuts").open) return;
    const view = /^[1-9]$/.test(key) && byId("views").children[key - 1];
    const action = target.matches("input, select, textarea")
      ? key === "Escape" && (() => byId("view").focus())
      : anywhere[key] ||
        (target.closest("[data-rows]") && inRows[key]) ||
        (target.closest(".bars") && inBars[key]) ||
        (target.closest(".column") && inGraph[key]) ||
        (view && (() => view.click()));
    if (!action) return;
    event.preventDefault();
    action();
  });
}
