// The bank's hash chain: its head, and how far it has been verified.

import { call } from "./api.js";
import { h } from "./dom.js";
import { count, moment, number } from "./format.js";
import { panel } from "./panel.js";
import { button, empty, pairs } from "./parts.js";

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
  const when = `at ${moment(check.time)}`;
  return say("intact", "Intact", `${count(check.records, "record")} verified ${when}${newer}`);
}

export function chainPanel(status) {
  let check;
  let failure;
  let running = false;
  let verifiedAt = 0;
  async function verify(bank) {
    if (running) return;
    running = true;
    failure = null;
    chain.paint();
    try {
      check = { ...(await call("verify", { bank })), time: new Date().toISOString() };
    } catch (error) {
      failure = error;
    }
    running = false;
    chain.paint();
  }
  const chain = panel({
    title: "Chain",
    async load({ bank }) {
      const head = await status();
      if (head.seq > 0 && head.seq <= longChain && head.seq !== verifiedAt) await verify(bank);
      verifiedAt = head.seq;
      return head;
    },
    draw: ({ seq, hash }, { bank }) =>
      seq
        ? [
            verdict(check, seq),
            pairs({ Head: h("code", { title: hash }, `${hash.slice(0, 20)}…`) }),
            failure && h("p.problem", { role: "alert" }, failure.message),
            button(running && seq > longChain ? "Verifying…" : "Verify now", () => verify(bank)),
          ]
        : empty("This bank has no records."),
  });
  return chain;
}
