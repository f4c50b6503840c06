// The inspector's controls that change an item. Nothing is written before its preview is confirmed.

import { hiddenItem, itemsOf } from "./api.js";
import { storeFile, suggestion } from "./commands.js";
import { allowedOn, corrections, revisedField } from "./corrections.js";
import { h } from "./dom.js";
import { count, textOf } from "./format.js";
import { parseJson } from "./json.js";
import { refreshNow } from "./live.js";
import { panel } from "./panel.js";
import { button, empty } from "./parts.js";
import { go, itemLink } from "./route.js";
import { samples } from "./samples.js";

const problem = (words) => h("p.problem", { role: "alert" }, words);
const refusal = (error) => `Not done (${error.code}): ${error.message}`;

export function actionsPanel() {
  const sample = samples(() => actions.reload());
  let typed;
  let draft;
  let running = false;
  let failure;
  let done;

  function choose(name) {
    typed = draft = failure = done = undefined;
    go({ preview: name });
  }

  async function confirm(bank, { item, name, plan }) {
    if (running) return;
    running = true;
    failure = undefined;
    actions.paint();
    try {
      if (JSON.stringify(await corrections[name].preview(bank, item)) !== JSON.stringify(plan)) {
        failure = "The bank has changed since the preview, so nothing was done. Check it again.";
      } else {
        const { next = item.id, words } = await corrections[name].commit(bank, item, draft);
        done = words;
        typed = draft = undefined;
        if (actions.element.isConnected) location.replace(itemLink(next));
      }
    } catch (error) {
      failure = refusal(error);
    }
    running = false;
    await refreshNow();
  }

  function editor(old) {
    const isText = typeof old === "string";
    function onsubmit(event) {
      event.preventDefault();
      typed = event.currentTarget.elements.text.value;
      failure = undefined;
      try {
        draft = isText ? typed : parseJson(typed);
      } catch (error) {
        failure = `That is not JSON: ${error.message}`;
      }
      actions.paint();
    }
    // A text node of its own keeps invisible characters as they are.
    const field = h("textarea", { name: "text", rows: 5 }, new Text(typed ?? textOf(old, 2)));
    return h(
      "form.stack",
      { onsubmit },
      h("label", {}, isText ? "New text" : "New JSON", field),
      h(
        "div.buttons",
        {},
        h("button.primary", {}, "Preview"),
        button("Cancel", () => choose(null)),
      ),
    );
  }

  function preview(shown, bank) {
    const { item, name, plan, affected, file } = shown;
    const correction = corrections[name];
    const old = item[revisedField(item)];
    const revising = name === "revise";
    if (revising && draft === undefined) return editor(old);
    const size = count(affected.total, revising ? "derived item" : "item");
    const edit = () => {
      draft = failure = undefined;
      actions.paint();
    };
    const [operation, ...words] = correction.command?.(item) ?? [];
    return [
      revising && [h("del.text", {}, textOf(old, 2)), h("ins.text", {}, textOf(draft, 2))],
      h(
        "p.warning",
        {},
        [`This would ${correction.effect} ${size}.`, ...plan.notes, "Nothing has changed yet."]
          .filter(Boolean)
          .join(" "),
      ),
      sample.draw(affected),
      h(
        "div.buttons",
        {},
        h(
          revising ? "button.primary" : "button.primary.danger",
          {
            type: "button",
            "aria-disabled": running && "true",
            onclick: () => confirm(bank, shown),
          },
          correction.confirm(size),
        ),
        revising && button("Edit", edit),
        button("Cancel", () => choose(null)),
      ),
      operation && suggestion(file, operation, bank, ...words),
    ];
  }

  const actions = panel({
    title: "Actions",
    uses: ["item", "preview"],
    async load({ bank, item: id, preview: asked }) {
      const [live] = await itemsOf(bank, [id]);
      const item = live.gone ? await hiddenItem(bank, id) : live;
      if (!item) return {};
      const allowed = await allowedOn(bank, item);
      // `preview=1` is the short form for a rollback.
      const name = asked === "1" ? "rollback" : asked;
      if (!allowed.includes(name)) return { item, allowed };
      try {
        const plan = await corrections[name].preview(bank, item);
        const affected = await sample.load(bank, name, plan.ids);
        return { item, allowed, name, plan, affected, file: await storeFile() };
      } catch (error) {
        if (!error.code) throw error;
        return { item, allowed, name, refused: refusal(error) };
      }
    },
    draw(shown, { bank }) {
      const { item, allowed, name, refused } = shown;
      const offer = (each) =>
        h(
          "button",
          {
            type: "button",
            "data-key": each,
            "aria-expanded": String(each === name),
            onclick: () => choose(each === name ? null : each),
          },
          corrections[each].label,
        );
      return [
        done && h("p.done", { role: "status", "data-key": "done" }, done),
        !item && !done && empty("There is nothing to change."),
        item && !allowed.length && empty("This token has no right to change this item."),
        allowed?.length > 0 && h("div.buttons", {}, allowed.map(offer)),
        failure && problem(failure),
        name &&
          h(
            "section.preview",
            { "aria-label": corrections[name].title, "data-key": name },
            refused ? problem(refused) : preview(shown, bank),
          ),
      ];
    },
  });
  return actions;
}
