// Forms whose values live in the address.

import { h } from "./dom.js";
import { go, route } from "./route.js";

export const input = (label, name, attributes = {}) =>
  h(
    "label",
    {},
    label,
    h("input", { name, autocomplete: "off", spellcheck: "false", ...attributes }),
  );

export const choice = (label, name, values, unset = "any") =>
  h(
    "label",
    {},
    label,
    h(
      "select",
      { name },
      h("option", { value: "" }, unset),
      values.map((each) => h("option", {}, each)),
    ),
  );

export const tick = (label, name) =>
  h("label.tick", {}, h("input", { name, type: "checkbox" }), label);

/** A date input's value as the start of that day. */
export const startOf = (day) => day && `${day}T00:00:00Z`;

export function form(...children) {
  const controls = () => [...element.elements].filter((control) => control.name);
  const valueOf = (control) =>
    control.type === "checkbox" ? control.checked && "1" : control.value;
  function apply(event) {
    event.preventDefault();
    const values = controls().map((control) => [control.name, valueOf(control)]);
    go({ ...Object.fromEntries(values), cursor: null });
  }
  const submit = h("button", { hidden: "" });
  const element = h("form.filters", { onsubmit: apply, onchange: apply }, children, submit);
  const shown = new Map();
  function update() {
    const now = route();
    // Only what the address changed is written, so a refresh never undoes typing.
    for (const control of controls().filter(({ name }) => shown.get(name) !== now[name])) {
      shown.set(control.name, now[control.name]);
      if (control.type === "checkbox") control.checked = Boolean(now[control.name]);
      else control.value = now[control.name] ?? "";
    }
  }
  return { element, update };
}
