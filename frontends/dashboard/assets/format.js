// Numbers, times and stored values as short text.

const whole = new Intl.NumberFormat("en");
const brief = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

export const number = (value) => whole.format(String(value));
export const compact = (value) => brief.format(value);
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(share * 100)}%`;

export function bytes(value) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(value, 1)) / 10));
  return `${+(value / 1024 ** power).toFixed(1)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

// Times stay in UTC, as in replies and on the command line.
export const clock = (time) => time.slice(11, 19);
export const moment = (time) => `${time.slice(0, 10)} ${clock(time)}`;

export const textOf = (value, indent) =>
  typeof value === "string" ? value : JSON.stringify(value, null, indent);

export const clip = (text, length) =>
  text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
