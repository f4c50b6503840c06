// The Facts view: what holds now, or held on some day, and each fact's versions.

import { call } from "./api.js";
import { h } from "./dom.js";
import { form, input, startOf, tick } from "./form.js";
import { clip, moment, textOf } from "./format.js";
import { group, panel } from "./panel.js";
import { badge, empty, marks, pager, row, rows } from "./parts.js";
import { itemLink, link, route } from "./route.js";

const limit = 100;
const value = (fact) => h("span.text.clamp", {}, clip(textOf(fact.value), 400));

function factRow(fact) {
  const { of, named } = route();
  return row(
    fact.id,
    link({ of: fact.subject, named: fact.name, versions: null }),
    of === fact.subject && named === fact.name,
    h(
      "span.meta",
      {},
      h("b.name", {}, fact.name),
      `version ${fact.version}`,
      fact.state !== "current" && badge(fact.state),
      h("span.gap"),
      marks(fact),
    ),
    value(fact),
  );
}

function versionRow(fact) {
  const until = fact.valid_to ? ` to ${moment(fact.valid_to)}` : "";
  return row(
    fact.id,
    itemLink(fact.id),
    route().item === fact.id,
    h(
      "span.meta",
      {},
      h("b", {}, `Version ${fact.version}`),
      badge(fact.state),
      h("span.gap"),
      marks(fact),
    ),
    value(fact),
    h("span.meta", {}, `From ${moment(fact.valid_from)}${until}`, h("span.name", {}, fact.source)),
  );
}

function factList() {
  const pages = pager();
  return panel({
    title: "Facts",
    uses: ["subject", "name", "as_of", "history", "cursor"],
    load: ({ as_of, history, ...request }) =>
      call("facts", { ...request, as_of: startOf(as_of), history: Boolean(history), limit }),
    draw({ facts, cursor }) {
      const subjects = [...Map.groupBy(facts, (fact) => fact.subject)];
      return [
        facts.length
          ? rows(subjects.map(([subject, its]) => [h("h3.subject", {}, subject), its.map(factRow)]))
          : empty("No fact matches."),
        pages(cursor),
      ];
    },
  });
}

function factHistory() {
  const pages = pager("versions");
  return panel({
    title: "History",
    look: "sticky",
    uses: ["of", "named", "versions"],
    load: ({ bank, of, named, versions }) =>
      of &&
      named &&
      call("facts", { bank, subject: of, name: named, history: true, limit, cursor: versions }),
    draw: (reply, { of, named }) =>
      reply
        ? [
            h("h3.subject", {}, `${of}.${named}`),
            reply.facts.length
              ? h("div.timeline", {}, rows(reply.facts.map(versionRow)))
              : empty("It has no versions."),
            pages(reply.cursor),
          ]
        : empty("Choose a fact to see every value that it has had."),
  });
}

export function factsView() {
  const filters = form(
    input("Subject", "subject"),
    input("Name", "name"),
    input("As of", "as_of", { type: "date" }),
    tick("All versions", "history"),
  );
  return group("div.stack", filters, group("div.halves", factList(), factHistory()));
}
