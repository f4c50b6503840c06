// A session's prompts: the size of each, and one of them as it was sent.

import { call, orNull, remembered } from "./api.js";
import { h } from "./dom.js";
import { clip, count, moment, number, percent, textOf } from "./format.js";
import { compare, messageText, roleOf } from "./messages.js";
import { group, panel } from "./panel.js";
import { agentName, badge, button, current, empty, figure, pager } from "./parts.js";
import { itemLink, link, route } from "./route.js";
import { samples } from "./samples.js";

const shortText = 420;
const shortLines = 5;

const reasons = {
  summarised: "A summary stands for them.",
  over_budget: "There was no room for them.",
  filtered: "The request's filter kept them out.",
  too_sensitive: "They were above the agent's clearance, or the request's limit.",
  superseded: "A later version had replaced them.",
  retracted: "They had been retracted.",
  expired: "They had expired.",
  erased: "They were erased.",
  not_verbatim: "They were sent in another form, such as a preview.",
};

function promptBars() {
  const pages = pager("older", ["Newest", "Newer", "Older"], { prompt: null });
  return panel({
    title: "Prompts",
    uses: ["session", "older"],
    on: "activity",
    load: ({ older, ...request }) =>
      call("prompts", { ...request, order: "newest", limit: 40, cursor: older }),
    draw({ prompts, cursor }) {
      if (!prompts.length)
        return empty(
          "No prompt has been made of this session. Calls of sync and context make them.",
        );
      const chosen = route().prompt ?? prompts[0].prompt_id;
      const top = Math.max(...prompts.flatMap(({ tokens, budget }) => [tokens, budget]));
      const bar = ({ prompt_id, agent, time, tokens, budget }) => {
        const title = `${number(tokens)} of ${number(budget)} tokens · ${agent ?? "owner"} · ${moment(time)}`;
        return h(
          "a",
          {
            href: link({ prompt: prompt_id }),
            title,
            "data-key": prompt_id,
            "data-row": "",
            ...current(prompt_id === chosen),
          },
          h("i.room", { style: { height: `${(100 * budget) / top}%` } }),
          h("i.used", { style: { height: `${(100 * tokens) / top}%` } }),
        );
      };
      return [
        h("span.corner.muted", {}, "Tokens sent, within each budget"),
        h("div.bars", { "data-rows": "" }, prompts.toReversed().map(bar)),
        pages(cursor),
      ];
    },
  });
}

/** The chosen prompt, or else the newest, and the one that the same agent was given before it. */
async function withPrevious({ bank, session, prompt, older }) {
  let chosen;
  let cursor = prompt ? undefined : older;
  do {
    const page = await call("prompts", { bank, session, order: "newest", limit: 200, cursor });
    for (const each of page.prompts) {
      if (chosen && each.agent === chosen.agent) return [chosen, each];
      if (!chosen && (!prompt || each.prompt_id === prompt)) chosen = each;
    }
    cursor = page.cursor;
  } while (cursor);
  return [chosen];
}

async function loadPrompt(request) {
  const replay = (info) =>
    info &&
    remembered("replay_prompt", {
      bank: request.bank,
      prompt_id: info.prompt_id,
      explain: true,
    }).catch(orNull);
  const [info, previous] = await withPrevious(request);
  const [sent, before] = await Promise.all([replay(info), replay(previous)]);
  return sent && { info, sent, previous, before, change: before && compare(before, sent) };
}

const tokensOf = (origins) => origins.reduce((sum, { tokens }) => sum + tokens, 0);

function changeLine({ sent, previous, before, change }) {
  if (!change) return h("p.muted.change", {}, "This is the agent's first prompt in this session.");
  const tally = (state) => change.states.filter((each) => each === state).length;
  const growth = sent.tokens - before.tokens;
  return h(
    "p.muted.change",
    {},
    "Since ",
    h("a", { href: link({ prompt: previous.prompt_id }) }, "its last prompt"),
    `: ${count(tally("new"), "new message")}, ${number(tally("changed"))} changed, ${number(change.dropped)} dropped, `,
    `${growth < 0 ? "−" : "+"}${count(Math.abs(growth), "token")}.`,
    change.systemChanged && " The system prompt changed.",
    !before.exact && " That prompt can no longer be replayed exactly.",
  );
}

function promptPanel(load) {
  const opened = new Set();
  const toggle = (key) => () => {
    if (!opened.delete(key)) opened.add(key);
    shown.paint();
  };

  function message(key, role, text, origin, state) {
    const start = clip(text, Math.min(shortText, text.split("\n", shortLines).join("\n").length));
    const sources = origin ? [...origin.ids, ...origin.drawn_from] : [];
    return h(
      "article.message",
      { "data-key": key, class: state },
      h(
        "div.meta",
        {},
        h("b.name", {}, role),
        state && badge(state),
        origin &&
          !origin.verbatim &&
          h("span", {}, origin.ids.length ? "not verbatim" : "composed"),
        h("span.gap"),
        sources
          .slice(0, 3)
          .map((id, place) =>
            h("a", { href: itemLink(id) }, sources.length > 1 ? `Source ${place + 1}` : "Source"),
          ),
        sources.length > 3 && h("span", {}, `+${sources.length - 3}`),
        origin && h("span", {}, count(origin.tokens, "token")),
      ),
      h("div.text", {}, opened.has(key) ? text : start),
      start !== text &&
        h(
          "button.inline",
          { type: "button", onclick: toggle(key) },
          opened.has(key) ? "Show less" : "Show all",
        ),
    );
  }

  function messages({ info, sent, change }) {
    const all = sent.messages.map((each, place) =>
      message(
        `${info.prompt_id} ${place}`,
        roleOf(each),
        messageText(each),
        sent.origins[place],
        change?.states[place],
      ),
    );
    if (change) {
      const { shared } = change;
      const size = `${count(shared, "message")}, ${count(tokensOf(sent.origins.slice(0, shared)), "token")}`;
      const words = shared
        ? `The shared prefix ends here · ${size}`
        : "No message is in a shared prefix";
      all.splice(shared, 0, h("p.prefix", {}, words));
      if (shared > 3 && !opened.has("prefix"))
        all.splice(
          0,
          shared - 1,
          h(
            "button.more",
            { type: "button", onclick: toggle("prefix") },
            `Show ${count(shared - 1, "earlier message")}`,
          ),
        );
    }
    return h(
      "div.messages",
      {},
      sent.system &&
        message(
          "system",
          "system",
          messageText(sent.system),
          null,
          change?.systemChanged && "changed",
        ),
      all,
    );
  }

  const shown = panel({
    title: "Prompt",
    uses: ["session", "prompt", "older"],
    on: "activity",
    load,
    draw(prompt, request) {
      if (!prompt)
        return empty(
          request.prompt
            ? "There is no such prompt, or this token may not see it."
            : "There is none to show.",
        );
      const { info, sent } = prompt;
      const raw = opened.has("raw");
      return [
        h("span.corner.meta", {}, agentName(info.agent), h("time", {}, moment(info.time))),
        h(
          "div.figures",
          {},
          figure(sent.tokens, "tokens sent"),
          figure(percent(sent.tokens / sent.budget), `of budget ${number(sent.budget)}`),
          figure(sent.messages.length, sent.messages.length === 1 ? "message" : "messages"),
          h("span.gap"),
          button(raw ? "Show as text" : "Show as JSON", toggle("raw")),
        ),
        changeLine(prompt),
        !sent.exact &&
          h(
            "p.warning",
            { "data-key": "inexact" },
            "This is not exactly what was sent: ",
            (sent.warnings ?? []).join("; "),
          ),
        raw
          ? h("pre", {}, textOf({ system: sent.system, messages: sent.messages }, 2))
          : messages(prompt),
      ];
    },
  });
  return shown;
}

function leftOut(latest) {
  const sample = samples(() => shown.reload(), 3);
  const shown = panel({
    title: "Left out",
    uses: ["session", "prompt", "older"],
    on: "activity",
    async load({ bank }) {
      const { left_out = [], origins = [] } = (await latest())?.sent ?? {};
      const altered = origins.flatMap(({ ids, verbatim }) => (verbatim ? [] : ids));
      const omissions = [...left_out, ...altered.map((id) => ({ id, reason: "not_verbatim" }))];
      return Promise.all(
        [...Map.groupBy(omissions, ({ reason }) => reason)].map(([reason, its]) =>
          sample.load(
            bank,
            reason,
            its.map(({ id }) => id),
          ),
        ),
      );
    },
    draw: (groups) =>
      groups.length
        ? groups.map((each) =>
            h(
              "div.branch",
              { "data-key": each.key },
              h("div.meta", {}, badge(each.key.replaceAll("_", " ")), count(each.total, "item")),
              h("p.muted", {}, reasons[each.key]),
              sample.draw(each),
            ),
          )
        : empty("Nothing was left out."),
  });
  return shown;
}

export function promptsView() {
  let latest;
  // What was left out comes second, so it finds the request that the prompt has just made.
  const prompt = promptPanel((request) => (latest = loadPrompt(request)));
  return group(
    "div.stack",
    promptBars(),
    group(
      "div.beside",
      prompt,
      leftOut(() => latest),
    ),
  );
}
