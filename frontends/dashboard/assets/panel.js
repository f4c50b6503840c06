// A titled part of a view that loads its own data, and shows its own failure.

import { h, morph } from "./dom.js";
import { fields } from "./route.js";

const passing = ["overloaded", "timeout", "unavailable"];

function problem(error) {
  if (!error.code) reportError(error);
  return error.code === "denied"
    ? h("p.empty", {}, "This token has no right to see this.")
    : h("p.problem", { role: "alert" }, error.message);
}

/**
 * `load(request)` runs when what `inputs` gives has changed, or when a refresh has the reason `on`.
 * By default the inputs are the address's `bank` and the fields in `uses`. With `reveals`, a row
 * is scrolled into sight when it becomes the current one.
 */
export function panel({
  title,
  uses = [],
  inputs = () => fields("bank", ...uses),
  on = "change",
  load = () => null,
  draw,
  after,
  tools,
  look = "",
  reveals = false,
}) {
  const body = h("div.body", {}, h("p.empty", {}, "Loading…"));
  const heading = h("header", {}, h("h2", {}, title), tools);
  const element = h("section.card", { "aria-label": title, class: look }, heading, body);
  let asked;
  let outcome;
  let latest = 0;
  let revealed;

  function reveal() {
    const chosen = body.querySelector("[data-row][aria-current]");
    if (chosen?.dataset.key !== revealed) {
      body.querySelector(".why")?.scrollIntoView({ block: "nearest" });
      chosen?.scrollIntoView({ block: "nearest", inline: "nearest" });
    }
    revealed = chosen?.dataset.key;
  }

  function paint() {
    if (!outcome || element.ariaBusy) return;
    morph(body, outcome.error ? problem(outcome.error) : draw(outcome.data, outcome.request));
    if (reveals) reveal();
    if (!outcome.error) after?.(body);
  }

  async function update(reasons) {
    const request = inputs();
    const changed = JSON.stringify(request) !== asked;
    const retry = reasons?.has("tick") && passing.includes(outcome?.error?.code);
    // Without reasons the address has changed, and links and selections follow it.
    if (!changed && !retry && !reasons?.has(on)) return reasons || paint();
    asked = JSON.stringify(request);
    if (changed) element.ariaBusy = "true";
    const turn = ++latest;
    let result;
    try {
      result = { data: await load(request), request };
    } catch (error) {
      result = { error };
    }
    if (turn !== latest) return;
    outcome = result;
    element.ariaBusy = null;
    paint();
  }

  return { element, update, paint, reload: () => update(new Set([on])) };
}

/** Several parts as one, each with `element` and `update`. */
export const group = (selector, ...parts) => ({
  element: h(
    selector,
    {},
    parts.map((part) => part.element),
  ),
  update: (reasons) => Promise.all(parts.map((part) => part.update(reasons))),
});
