// Durations, moments and dates, in the forms of `makespan_study::words`.

import { decimal, decimalsFor, roundUp } from "./format.js";

/** @typedef {{epoch: number | null}} Calendar The Unix time of time 0, if there are dates. */

export const [MINUTE, HOUR, DAY] = [60, 3600, 86400];
const MONTH = 28 * DAY;
/** From so many seconds on, a time has parts, as on a clock. */
const LONG = 1000;
/** A date's year has four digits until this Unix time. */
const LAST_DATE = 25e10;

/** Each with the time from which it comes first. */
const CLOCK_PARTS = [
  { size: DAY, name: "d", from: 4 * DAY },
  { size: HOUR, name: "h", from: HOUR },
  { size: MINUTE, name: "min", from: 0 },
  { size: 1, name: "s", from: 0 },
];
const SHORT_UNITS = [
  { size: 1, name: "s" },
  { size: 1e-3, name: "ms" },
  { size: 1e-6, name: "µs" },
  { size: 1e-9, name: "ns" },
];
const CLOCK_STEPS = [
  ...[1, MINUTE].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((count) => count * unit)),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
];

/** @param {number} reach */
function partsFor(reach) {
  return CLOCK_PARTS.slice(CLOCK_PARTS.findIndex(({ from }) => Math.round(reach) >= from));
}

/**
 * "150 s", or "227 d 4 h 47 min" with the parts that it takes to show a change by `step`.
 * @param {number} seconds @param {number} step @param {number} reach The time whose form it takes.
 */
function formatClock(seconds, step, reach = seconds) {
  if (reach < LONG) {
    const { size, name } = SHORT_UNITS.find(({ size }) => reach >= size) ?? SHORT_UNITS[reach > 0 ? 3 : 0];
    return `${decimal(seconds / size, step / size)} ${name}`;
  }
  let rest = Number(seconds.toFixed(decimalsFor(step)));
  /** @type {string[]} */
  const shown = [];
  for (const { size, name } of partsFor(reach)) {
    const count = size > 1 ? Math.floor(rest / size) : rest;
    const isLast = size <= step || size === 1;
    const pad = shown.length > 0 && name !== "h" && count < 10 ? "0" : "";
    if (count > 0 || shown.length > 0 || isLast) shown.push(`${pad}${decimal(count, step)} ${name}`);
    if (isLast) break;
    rest -= count * size;
  }
  return shown.join(" ");
}

/** "1.55 s", or in two parts "2 h 05 min". @param {number} seconds */
export function formatDuration(seconds) {
  return formatClock(seconds, seconds < LONG ? seconds / 200 || 1 : partsFor(seconds)[1].size);
}

/** A date has the log's own time of day, which was read as UTC. @param {number} unix @param {number} step */
function formatDate(unix, step) {
  const decimals = Math.min(decimalsFor(step), 6);
  const [whole, fraction] = unix.toFixed(decimals).split(".");
  const text = new Date(Number(whole) * 1000).toISOString().replace("T", " ");
  const form = step >= MONTH ? "YYYY-MM" : step >= DAY ? "YYYY-MM-DD" : "YYYY-MM-DD hh:mm";
  if (step >= MINUTE) return text.slice(0, form.length);
  return text.slice(0, `${form}:ss`.length) + `.${fraction ?? ""}`.replace(/\.?0*$/, "");
}

/** @param {Calendar} calendar @param {number} time */
function unixTime({ epoch }, time) {
  return epoch !== null && epoch >= 0 && epoch + time < LAST_DATE ? epoch + time : null;
}

/**
 * A date, or else the time since time 0.
 * @param {Calendar} calendar @param {number} time @param {number} step The least difference to show.
 */
export function formatMoment(calendar, time, step, reach = time) {
  const unix = unixTime(calendar, time);
  return unix === null ? formatClock(time, step, reach) : formatDate(unix, step);
}

/**
 * The nearest time that `formatMoment` shows in full, to a second or less.
 * @param {number} time @param {number} step
 */
export function shownTime(time, step) {
  return Number(time.toFixed(decimalsFor(step)));
}

/** The first days of every so many `months`. @param {number} from @param {number} to @param {number} months */
function monthsWithin(from, to, months) {
  const start = (/** @type {number} */ month) => Date.UTC(1970, month) / 1000;
  const starts = [];
  for (let month = months * Math.floor(from / (31 * DAY) / months); start(month) <= to; month += months) {
    if (start(month) >= from) starts.push(start(month));
  }
  return starts;
}

/**
 * About `most` round times or fewer, with their labels.
 * @param {Calendar} calendar @param {import("./run.js").Extent} times @param {number} most
 */
export function timeTicks({ epoch }, { low, high }, most) {
  const isDated = unixTime({ epoch }, high) !== null;
  const shift = isDated ? (epoch ?? 0) : 0;
  const least = (high - low) / most;
  const isDecimal = least < 1 || (high < LONG && !isDated);
  const step = isDecimal
    ? roundUp(least)
    : (CLOCK_STEPS.find((step) => step >= least) ?? roundUp(Math.max(1, least / DAY)) * DAY);
  const calendar = { epoch: isDated ? epoch : null };
  const tick = (/** @type {number} */ time) => ({ time, label: formatMoment(calendar, time, step, high) });
  if (isDated && step >= MONTH) {
    const months =
      [1, 2, 3, 6].find((count) => count * 31 * DAY >= least) ?? 12 * roundUp(least / (366 * DAY));
    return monthsWithin(shift + low, shift + high, months).map((unix) => tick(unix - shift));
  }
  // Counting from a near midnight keeps the digits of small steps.
  const offset = shift % Math.max(DAY, step);
  const first = Math.ceil((offset + low) / step - 1e-9);
  const length = Math.floor((offset + high) / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, index) => tick((first + index) * step - offset));
}
