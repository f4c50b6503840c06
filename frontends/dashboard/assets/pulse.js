// Asks the server every second about what its stream cannot tell: that it hangs, that a token or
// a grant is gone, or that fewer items can be seen.

import { call } from "./api.js";
import { route } from "./route.js";
import { signedOut } from "./sign-in.js";

const interval = 1000;
const patience = 3000;
const longestWait = 10000;

/** `readable(bank)` tells whether the bank is on the caller's list. */
export async function takePulse({ readable, onStall, onLoss, onShrink, onUnlisted }) {
  let last = {};
  async function beat() {
    const { bank } = route();
    const before = last.bank === bank ? last : {};
    const signal = AbortSignal.timeout(longestWait);
    // Asking again for a bank that was refused would fill the server's log with rejections.
    if (!bank || (before.denied && !readable(bank))) {
      const { banks } = await call("banks", { limit: 1000 }, signal);
      if (banks.some(({ name }) => !readable(name))) onUnlisted();
      return;
    }
    const now = await call("status", { bank }, signal).catch((error) => {
      if (error.code === "denied") return { denied: true };
      throw error;
    });
    last = { ...now, bank };
    if ((now.denied && !before.denied) || now.seq < before.seq) onLoss();
    else if (now.items < before.items) onShrink();
  }
  while (!signedOut()) {
    if (!document.hidden) {
      const alarm = setTimeout(() => onStall(true), patience);
      const failure = await beat().catch((error) => error);
      clearTimeout(alarm);
      onStall(failure?.code === "timeout");
    }
    await new Promise((resume) => setTimeout(resume, interval));
  }
}
