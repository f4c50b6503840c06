// Why a hit of `recall` ranked where it did.

import { h } from "./dom.js";

const meanings = {
  words: "matches the query's words",
  neighbours: "turns around it match",
  session: "its session, or it alone, covers the query",
  source: "the query names its source",
  time: "fits the time asked about",
  phrases: "has the words close together",
  substance: "its length and place in the session",
  feedback: "shares rare words with the best turns",
  vectors: "is near the query's vector",
  reranker: "the reranker's opinion",
  diversity: "is a summary, or repeats a better hit",
};

const fixed = (value) => value.toFixed(3);
const shares = (hit) => Object.entries(hit.signals ?? {}).sort(([, one], [, other]) => other - one);
const bar = (name, share) =>
  h("i", {
    "data-is": share < 0 ? "penalty" : name,
    title: name,
    style: { width: `${Math.abs(share) * 100}%` },
  });

/** The rank, and a bar as long as the score that is split among the signals that raised it. */
export function scoreMark(hit, rank) {
  const gains = shares(hit).filter(([, share]) => share > 0);
  const total = gains.reduce((sum, [, share]) => sum + share, 0);
  return [
    h("b.rank", {}, `#${rank}`),
    h(
      "span.track.score",
      {},
      gains.map(([name, share]) => bar(name, (hit.score * share) / total)),
    ),
    h("span", {}, fixed(hit.score)),
  ];
}

export function explanation(hit, rank) {
  const { score, relevance, recency, item } = hit;
  const line = ([name, share]) => [
    h("b", {}, name),
    h("span.track", {}, bar(name, share)),
    h("span", {}, `${share < 0 ? "−" : "+"}${fixed(Math.abs(share))}`),
    h("span.muted", {}, meanings[name]),
  ];
  return h(
    "div.why",
    { role: "group", "aria-label": "Why it ranked here" },
    h("h3", {}, `Why it ranked #${rank}`),
    h("div.signals", {}, shares(hit).map(line)),
    relevance > 0 &&
      h(
        "p",
        {},
        h(
          "b",
          {},
          `relevance ${fixed(relevance)} × prior ${fixed(score / relevance)} = score ${fixed(score)}`,
        ),
        h(
          "span.muted",
          {},
          ` · the prior is from trust (${item.trust}), recency (${recency.toFixed(2)})`,
          ` and confidence (${item.current_confidence.toFixed(2)})`,
        ),
      ),
  );
}
