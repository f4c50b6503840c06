// Reads JSON without rounding its integers.

/** An integer too long for a double. It prints, and is sent back, with every digit. */
class LongInteger {
  constructor(digits) {
    this.digits = digits;
  }
  toJSON() {
    return JSON.rawJSON(this.digits);
  }
  toString() {
    return this.digits;
  }
  valueOf() {
    return Number(this.digits);
  }
}

export const parseJson = (text) =>
  JSON.parse(text, (_, value, context) =>
    typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(context?.source)
      ? new LongInteger(context.source)
      : value,
  );
