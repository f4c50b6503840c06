// The chart of a session's tokens: all that is stored, what no summary covers, and each prompt.

import { call } from "./api.js";
import { h, svg } from "./dom.js";
import { compact, moment, number, percent } from "./format.js";
import { empty } from "./parts.js";

const series = {
  prompt_tokens: "Prompt",
  live_tokens: "Live",
  budget: "Budget",
  stored_tokens: "Stored",
};

const has = (point, name) => point[name] !== null && point[name] !== undefined;

/** The reply of `pressure`, with the size and budget of the newest prompt by each point. */
export async function loadPressure({ bank, session }) {
  const [reply, { prompts }] = await Promise.all([
    call("pressure", { bank, session }),
    call("prompts", { bank, session, order: "newest", limit: 1000 }),
  ]);
  const points = reply.points.map((point) => {
    const prompt =
      point === reply.points.at(-1) ? prompts[0] : prompts.find(({ time }) => time <= point.time);
    return { ...point, prompt_tokens: prompt?.tokens, budget: prompt?.budget ?? point.budget };
  });
  return { ...reply, points };
}

function axisTicks(points) {
  const most = (name) => Math.max(1, ...points.map((point) => point[name] ?? 0));
  const prompt = Math.max(most("live_tokens"), most("prompt_tokens"), most("budget"));
  // Stored tokens grow without end. Past this they leave the chart, rather than flatten the rest.
  const top = Math.max(prompt, Math.min(most("stored_tokens"), 2 * prompt), 4);
  const unit = 10 ** Math.floor(Math.log10(top / 4));
  const step = unit * [1, 2, 5, 10].find((each) => each * unit * 5 >= top);
  return Array.from({ length: Math.ceil(top / step) + 1 }, (_, index) => index * step);
}

function legend(point) {
  return h(
    "div.legend",
    {},
    Object.entries(series)
      .filter(([name]) => has(point, name))
      .map(([name, label]) =>
        h("span.key", { "data-is": name }, label, " ", h("b", {}, number(point[name]))),
      ),
    has(point, "prompt_tokens") &&
      h(
        "span",
        {},
        "The prompt took ",
        h("b", {}, percent(point.prompt_tokens / point.budget)),
        " of budget",
      ),
    h("span.gap"),
    h("span", {}, `seq ${number(point.seq)} · ${moment(point.time)}`),
  );
}

/** Returns a function that draws points. It calls `repaint` when the reader moves along them. */
export function pressureChart(repaint) {
  let chosen = null;
  return (points) => {
    if (!points.length) return empty("This session has no turns.");
    const last = points.length - 1;
    const index = Math.min(chosen ?? last, last);
    const ticks = axisTicks(points);
    const span = points[last].seq - points[0].seq;
    const x = ({ seq }) => (span ? (100 * (seq - points[0].seq)) / span : 100);
    const y = (tokens) => 100 - (100 * tokens) / ticks.at(-1);
    const line = (name) =>
      points
        .filter((point) => has(point, name))
        .map((point) => `${x(point).toFixed(2)},${y(point[name]).toFixed(2)}`)
        .join(" ");
    const choose = (next) => {
      chosen = next === null ? null : Math.max(0, Math.min(last, next));
      repaint();
    };
    const plot = h(
      "div.plot",
      {
        tabindex: 0,
        role: "slider",
        "aria-label": "Point in the session",
        "aria-valuemin": 0,
        "aria-valuemax": last,
        "aria-valuenow": index,
        "aria-valuetext": `seq ${points[index].seq}: ${points[index].live_tokens} live tokens`,
        onpointermove({ clientX, currentTarget }) {
          const { left, width } = currentTarget.getBoundingClientRect();
          const distances = points.map((point) =>
            Math.abs(x(point) - (100 * (clientX - left)) / width),
          );
          choose(distances.indexOf(Math.min(...distances)));
        },
        onpointerleave: () => choose(null),
        onkeydown(event) {
          const next = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: null }[
            event.key
          ];
          if (next === undefined) return;
          event.preventDefault();
          choose(next);
        },
      },
      ticks.map((tick) =>
        h("span.rule", { style: { top: `${y(tick)}%` } }, h("span", {}, compact(tick))),
      ),
      svg(
        "svg",
        { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" },
        svg("polygon", { points: `${x(points[0])},100 ${line("live_tokens")} 100,100` }),
        Object.keys(series)
          .reverse()
          .map((name) => svg("polyline", { "data-is": name, points: line(name) })),
      ),
      index !== last && h("i.crosshair", { style: { left: `${x(points[index])}%` } }),
      h("i.dot", {
        "data-key": "dot",
        style: { left: `${x(points[index])}%`, top: `${y(points[index].live_tokens)}%` },
      }),
    );
    const ends = [points[0], points[last]].map(({ time }) => h("time", {}, moment(time)));
    return [legend(points[index]), plot, h("div.axis", {}, ends)];
  };
}
