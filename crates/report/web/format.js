// Numbers as people read them.

import { clamp } from "./dom.js";

/** The formats by their decimals. Making one costs far more than using it. */
const NUMBER_FORMATS = Array.from(
  { length: 16 },
  (_, maximumFractionDigits) => new Intl.NumberFormat("en-US", { maximumFractionDigits }),
);

/** Puts "host-9" before "host-10". */
export const byName = new Intl.Collator("en-US", { numeric: true }).compare;

/** The decimals that it takes to show a change by `step`. @param {number} step */
export function decimalsFor(step) {
  return clamp(Math.ceil(-Math.log10(step) - 1e-9), 0, 15) || 0;
}

/** With those decimals, unless they are zeros. @param {number} value */
export function decimal(value, step = 1) {
  return NUMBER_FORMATS[decimalsFor(step)].format(value + 0);
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${decimal(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** With three digits. @param {number} value */
export function rounded(value) {
  return decimal(value, value / 100 || 1);
}

/** With three digits, as the cards have it. @param {number} share */
export function percent(share) {
  return `${rounded(100 * share)}%`;
}

/** @param {string} text */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** The least round number that is no less than `value`. @param {number} value */
export function roundUp(value, factors = [1, 2, 5]) {
  const decade = 10 ** Math.floor(Math.log10(value));
  return decade * (factors.find((factor) => factor * decade >= value * (1 - 1e-9)) ?? 10);
}
