// The bank's hash chain: its head, and how far it has been verified.

import { call } from "./api.js";
import { h } from "./dom.js";
import { count, number } from "./format.js";
import { panel } from "./panel.js";
import { empty, pairs } from "./parts.js";

// Verifying reads every record, so a longer chain waits to be asked.
const longChain = 2000;

function verdict(check, seq) {
  const say = (state, words, detail) =>
    h(
      "p.verdict",
      { "data-is": state, role: "status" },
      h("b", {}, words),
      h("span.muted", {}, detail),
    );
  if (!check) return say("unknown", "Not verified yet", count(seq, "record"));
  if (!check.valid)
    return say("broken", `Broken at seq ${number(check.first_bad_seq)}`, check.reason);
  const newer = seq > check.records ? `; ${number(seq - check.records)} written since` : "";
  return say("intact", "Intact", `${count(check.records, "record")} verified${newer}`);
}

export function chainPanel(status) {
  let check;
  let wanted = false;
  function verify() {
    wanted = true;
    chain.paint();
    chain.reload();
  }
  const chain = panel({
    title: "Chain",
    async load({ bank }) {
      const head = await status();
      if (head.seq > 0 && (wanted || (head.seq <= longChain && check?.records !== head.seq))) {
        check = await call("verify", { bank }).finally(() => (wanted = false));
      }
      return head;
    },
    draw: ({ seq, hash }) =>
      seq
        ? [
            verdict(check, seq),
            pairs({ Head: h("code", { title: hash }, `${hash.slice(0, 20)}…`) }),
            h("button", { type: "button", onclick: verify }, wanted ? "Verifying…" : "Verify now"),
          ]
        : empty("This bank has no records."),
  });
  return chain;
}
