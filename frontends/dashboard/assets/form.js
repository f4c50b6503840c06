// Forms whose values live in the address.

import { h } from "./dom.js";
import { go, link, route } from "./route.js";

// While a year is typed, a date field passes through the years 2, 20 and 202.
const wholeYears = { min: "1000-01-01", max: "9999-12-31" };

export const input = (label, name, attributes = {}) =>
  h(
    "label",
    {},
    label,
    h("input", {
      name,
      autocomplete: "off",
      spellcheck: "false",
      ...(attributes.type === "date" && wholeYears),
      ...attributes,
    }),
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
  let editedDate;
  function apply(event) {
    event.preventDefault();
    if (event.target.validity?.valid === false) return;
    const values = controls()
      .filter((control) => control.validity.valid)
      .map((control) => [control.name, valueOf(control)]);
    const changes = { ...Object.fromEntries(values), cursor: null, tasks: null };
    // One visit to a date field is one step back, however many dates it passes through.
    if (event.target === editedDate) location.replace(link(changes));
    else go(changes);
    editedDate = event.target.type === "date" ? event.target : undefined;
  }
  const submit = h("button", { hidden: "" });
  const element = h("form.filters", { onsubmit: apply, onchange: apply }, children, submit);
  element.addEventListener("focusout", () => (editedDate = undefined));
  const shown = new Map();
  function update() {
    const now = route();
    // Only what the address changed is written, so a refresh never undoes typing.
    for (const control of controls().filter(({ name }) => shown.get(name) !== now[name])) {
      shown.set(control.name, now[control.name]);
      if (control.type === "checkbox") control.checked = Boolean(now[control.name]);
      else if (control.value !== (now[control.name] ?? "")) control.value = now[control.name] ?? "";
    }
  }
  return { element, update };
}
