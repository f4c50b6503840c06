// Everything about the item that the address names, beside any view.

import { actionsPanel } from "./actions.js";
import { call, orNull } from "./api.js";
import { h } from "./dom.js";
import { moment, number, textOf } from "./format.js";
import { lineagePanel } from "./lineage.js";
import { group, panel } from "./panel.js";
import { badge, button, empty, marks, pairs } from "./parts.js";
import { go, link, route } from "./route.js";

const longText = 20000;

export function closeInspector() {
  const opener = document.querySelector(`main [data-key="${CSS.escape(route().item)}"]`);
  opener?.focus();
  go({ item: null, preview: null });
}

function details(item) {
  const { id, session, subject, name } = item;
  const inView = (changes, text) => h("a", { href: link({ ...changes, item: id }) }, text);
  return pairs({
    Source: item.source,
    Author: item.author ?? "the store's owner",
    Session: session && inView({ view: "sessions", session, tab: "summaries" }, session),
    Fact:
      subject &&
      inView(
        { view: "facts", of: subject, named: name },
        `${subject}.${name}, version ${item.version}`,
      ),
    Time: moment(item.time),
    Committed: moment(item.committed_at),
    Expires: item.expires_at && moment(item.expires_at),
    Tier: `${item.tier}${item.pinned ? ", pinned" : ""}`,
    Tokens: number(item.tokens),
    Confidence: `${item.current_confidence.toFixed(2)} now, ${item.confidence.toFixed(2)} when written`,
    Tags: item.tags.join(", "),
    Metadata: Object.keys(item.metadata).length > 0 && h("code", {}, textOf(item.metadata)),
    "Copied from": item.copied_from,
    Id: [h("code", {}, id), ` · seq ${number(item.seq)}`],
    Transaction: h("code", {}, item.transaction),
  });
}

function itemPanel() {
  let whole;
  function block(selector, text, id) {
    if (text.length <= longText || whole === id) return h(selector, { tabindex: 0 }, text);
    const showAll = () => {
      whole = id;
      shown.paint();
    };
    return [
      h(selector, { tabindex: 0 }, text.slice(0, longText)),
      button("Show all of it", showAll),
    ];
  }
  const shown = panel({
    title: "Item",
    uses: ["item"],
    tools: h("button.quiet", { type: "button", onclick: closeInspector }, "Close"),
    load: ({ bank, item: id }) => call("get", { bank, id }).catch(orNull),
    draw(reply) {
      if (!reply)
        return empty("No readable item has this id. It may have been retracted or erased.");
      const { item } = reply;
      return [
        h("div.meta", {}, badge(item.kind), marks(item)),
        block("div.text.content", textOf(item.content, 2), item.id),
        details(item),
        item.message && [
          h("h3", {}, `Raw message · ${item.format}`),
          block("pre", textOf(item.message, 2), item.id),
        ],
      ];
    },
  });
  return shown;
}

export const inspectorView = () => group("div", itemPanel(), actionsPanel(), lineagePanel());
