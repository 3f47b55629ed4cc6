// A task as a whole: its attempts, its wait and its hosts.

import { counted, decimal } from "./format.js";
import { rowName } from "./run.js";

/** @typedef {import("./run.js").Run} Run */

/** The states of a task that ran to an end, and so has a wait. */
const ENDED = ["done", "killed", "preempted"];

/** As in `tasks.csv`. Empty for what is no task. @param {Run} run @param {number} entry */
export function stateOf({ entries }, entry) {
  return entries.stateNames[entries.states[entry]] ?? "";
}

/** @param {Run} run @param {number} entry */
export function groupOf({ entries }, entry) {
  return entries.groupNames[entries.groups[entry]];
}

/** @param {Run} run @param {number} entry */
function firstAttempt({ entries: { earlier } }, entry) {
  let first = entry;
  while (earlier[first] >= 0) first = earlier[first];
  return first;
}

/** All attempts at its task, in their order. @param {Run} run @param {number} entry */
export function attemptsOf(run, entry) {
  const attempts = [];
  for (let next = firstAttempt(run, entry); next >= 0; next = run.entries.later[next]) attempts.push(next);
  return attempts;
}

/**
 * The last attempts of the tasks that `tasks.csv` lists, or of those that only hold resources.
 * @param {Run} run @param {boolean} areMeasured
 */
export function lastAttempts({ entries: { count, again, measured } }, areMeasured) {
  const all = new Int32Array(count).map((_, entry) => entry);
  return all.filter((it) => again[it] === 0 && measured[it] === Number(areMeasured));
}

/** @param {Run} run @param {number} entry */
export function hasRun({ entries: { firstSpans } }, entry) {
  return firstSpans[entry + 1] > firstSpans[entry];
}

/** @param {Run} run @param {number} entry */
export function submitOf(run, entry) {
  return run.entries.since[firstAttempt(run, entry)];
}

/** How long earlier attempts held cores, if their progress was kept. @param {Run} run @param {number} entry */
function keptBefore(run, entry) {
  const { earlier, from, to } = run.entries;
  let kept = 0;
  for (let attempt = earlier[entry]; attempt >= 0; attempt = earlier[attempt]) {
    if (stateOf(run, attempt) === "suspended") kept += to[attempt] - from[attempt];
  }
  return kept;
}

/** The wait of a task, or NaN if it has none. @param {Run} run @param {number} last Its last attempt. */
export function waitOf(run, last) {
  if (run.entries.again[last] || !ENDED.includes(stateOf(run, last))) return NaN;
  const wait = run.entries.from[last] - submitOf(run, last) - keptBefore(run, last);
  return wait < run.tick / 2 ? 0 : wait;
}

/** How long it held cores for work that was not thrown away before. @param {Run} run @param {number} last */
export function runTimeOf(run, last) {
  const { from, to } = run.entries;
  return hasRun(run, last) ? keptBefore(run, last) + to[last] - from[last] : NaN;
}

/** @param {Run} run @param {number} entry */
export function rowsOf({ entries: { firstSpans }, spans }, entry) {
  return spans.rows.subarray(firstSpans[entry], firstSpans[entry + 1]);
}

/**
 * "host-0 – host-43, host-45 and 12 more", in at `most` so many runs.
 * @param {Run} run @param {number} entry @param {number} most
 */
export function nameRows(run, entry, most) {
  const rows = rowsOf(run, entry).toSorted();
  const { lanes } = run.rows;
  const names = [];
  let next = 0;
  for (; next < rows.length && names.length < most; next++) {
    const first = rowName(run, rows[next]);
    const start = next;
    while (lanes[rows[next + 1]] === lanes[rows[next]] + 1) next++;
    names.push(next > start ? `${first} – ${rowName(run, rows[next])}` : first);
  }
  return names.join(", ") + (next < rows.length ? ` and ${decimal(rows.length - next)} more` : "");
}

/** "host-3" or "98 hosts". @param {Run} run @param {number} entry */
export function countRows(run, entry) {
  const { length } = rowsOf(run, entry);
  return length > 1 ? counted(length, "host") : nameRows(run, entry, 1);
}
