// Numbers and times as people read them.

import { clamp } from "./dom.js";

/** @typedef {{size: number, name: string, from: number}} TimeUnit */

/** Minutes, hours and days need several to be of use. @type {TimeUnit[]} */
const TIME_UNITS = [
  { size: 86400, name: "d", from: 4 * 86400 },
  { size: 3600, name: "h", from: 4 * 3600 },
  { size: 60, name: "min", from: 1000 },
  { size: 1, name: "s", from: 1 },
  { size: 1e-3, name: "ms", from: 1e-3 },
  { size: 1e-6, name: "µs", from: 1e-6 },
  { size: 1e-9, name: "ns", from: Number.MIN_VALUE },
];

/** @param {number} seconds */
function timeUnit(seconds) {
  return TIME_UNITS.find((unit) => seconds >= unit.from) ?? TIME_UNITS[3];
}

/** With the decimals that it takes to show a change by `step`. @param {number} value */
export function decimal(value, step = 1) {
  const maximumFractionDigits = clamp(Math.ceil(-Math.log10(step) - 1e-9), 0, 15);
  return (value + 0).toLocaleString("en-US", { maximumFractionDigits });
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${decimal(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} share */
export function percent(share) {
  return `${decimal(100 * share, Math.min(1, 10 * share || 1))}%`;
}

/** @param {number} seconds @param {number} step The least difference to show. */
export function formatTime(seconds, step = seconds / 200 || 1, unit = timeUnit(seconds)) {
  return `${decimal(seconds / unit.size, step / unit.size)} ${unit.name}`;
}

/** The least round number that is no less than `value`. @param {number} value */
export function roundUp(value, factors = [1, 2, 5]) {
  const decade = 10 ** Math.floor(Math.log10(value));
  return decade * (factors.find((factor) => factor * decade >= value * (1 - 1e-9)) ?? 10);
}

/** About `most` round times or fewer. @param {number} from @param {number} to @param {number} most */
export function timeTicks(from, to, most) {
  const unit = timeUnit(to);
  const step = roundUp((to - from) / unit.size / most) * unit.size;
  const first = Math.ceil(from / step - 1e-9);
  const times = Array.from(
    { length: Math.floor(to / step + 1e-9) - first + 1 },
    (_, index) => (first + index) * step,
  );
  return times.map((time) => ({ time, label: formatTime(time, step, unit) }));
}
