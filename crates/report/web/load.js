// The cores that one user or all of them use, and their queue.

import { Curve } from "./curve.js";
import { hasRun } from "./entries.js";
import { allRows, fillsRow, forEachSpan } from "./run.js";

/** @typedef {import("./run.js").Run} Run */
/** @typedef {import("./run.js").Extent} Extent */
/**
 * @typedef {(row: number, layer: number, cores: number, from: number, to: number, computes: boolean) => void} VisitUse
 */

export const ALL_GROUPS = -1;
const ALL_TIMES = { low: 0, high: Infinity };

export class Load {
  /**
   * The rows whose tasks take turns on the cores, each with the arguments of its visits.
   * @type {Map<number, number[]>}
   */
  #shared = new Map();

  /** @param {Run} run @param {number} group */
  constructor(run, group) {
    this.run = run;
    this.group = group;
    const { peaks, coresBefore } = run.rows;
    this.isShared = Uint8Array.from(peaks, (peak, row) =>
      Number(run.subject.sharesCores && peak > coresBefore[row + 1] - coresBefore[row]),
    );
    this.#shareRows();
    /** The weighted cores that are in use, unless they are known only by averages. */
    this.held = run.overview ? null : new Curve((add) => this.#addHeld(add));
    this.queue = new Curve((add) => (run.overview ? this.#addAveragedWaits(add) : this.#addWaits(add)));
  }

  /** Whether an entry is the group's, or nobody's. @param {number} entry */
  has(entry) {
    const own = this.run.entries.groups[entry];
    return this.group === ALL_GROUPS || own === this.group || own < 0;
  }

  /** Averages are of all groups, so with them all entries count. @param {number} entry */
  #counts(entry) {
    return this.run.overview !== null || this.has(entry);
  }

  /**
   * Visits each stretch of use, outage and reservation.
   * @param {Extent} times @param {Extent} rows @param {VisitUse} visit
   */
  forEachUse(times, rows, visit) {
    const { run } = this;
    const { layers, from, to, open } = run.entries;
    forEachSpan(run, times, rows, (span, row, entry) => {
      if (fillsRow(run, layers[entry]))
        visit(
          row,
          layers[entry],
          run.spans.cores[span],
          from[entry],
          open[entry] ? Infinity : to[entry],
          false,
        );
      else if (!this.isShared[row] && this.#counts(entry)) this.#visitPhases(span, entry, visit);
    });
    this.#forEachSharedUse(times, rows, visit);
  }

  /** @param {number} span @param {number} entry @param {VisitUse} visit */
  #visitPhases(span, entry, visit) {
    const { entries, spans, transferLayers } = this.run;
    const { from, start, end, to, layers } = entries;
    const row = spans.rows[span];
    const layer = layers[entry];
    const cores = spans.cores[span];
    if (from[entry] < start[entry])
      visit(row, transferLayers[layer], cores, from[entry], start[entry], false);
    if (start[entry] < end[entry]) visit(row, layer, cores, start[entry], end[entry], true);
    if (end[entry] < to[entry]) visit(row, transferLayers[layer], cores, end[entry], to[entry], false);
  }

  /** @param {Extent} times @param {Extent} rows @param {VisitUse} visit */
  #forEachSharedUse({ low, high }, rows, visit) {
    for (const [row, uses] of this.#shared) {
      if (row < Math.floor(rows.low) || row >= rows.high) continue;
      for (let at = 0; at < uses.length && uses[at + 2] <= high; at += 5) {
        if (uses[at + 3] >= low)
          visit(row, uses[at], uses[at + 1], uses[at + 2], uses[at + 3], uses[at + 4] > 0);
      }
    }
  }

  #shareRows() {
    const { run } = this;
    if (!this.isShared.includes(1)) return;
    /** @type {Map<number, Change[]>} */
    const changes = new Map();
    forEachSpan(run, ALL_TIMES, allRows(run), (span, row, entry) => {
      if (!this.isShared[row] || fillsRow(run, run.entries.layers[entry])) return;
      const own = changes.get(row) ?? [];
      changes.set(row, own);
      const counts = this.#counts(entry);
      this.#visitPhases(span, entry, (_, layer, cores, from, to, computes) => {
        const kind = 2 * layer + Number(computes);
        own.push({ time: from, kind, cores, counts }, { time: to, kind, cores: -cores, counts });
      });
    });
    const { coresBefore } = run.rows;
    for (const [row, own] of changes)
      this.#shared.set(row, takeTurns(own, coresBefore[row + 1] - coresBefore[row], 2 * run.colours.length));
  }

  /** @param {import("./curve.js").AddStretch} add */
  #addHeld(add) {
    const { run } = this;
    const { count, from, to, layers, firstSpans } = run.entries;
    const { weights } = run.rows;
    for (let entry = 0; entry < count; entry++) {
      if (fillsRow(run, layers[entry]) || !this.has(entry)) continue;
      let cores = 0;
      for (let span = firstSpans[entry]; span < firstSpans[entry + 1]; span++) {
        const row = run.spans.rows[span];
        if (!this.isShared[row]) cores += weights[row] * run.spans.cores[span];
      }
      add(cores, from[entry], to[entry]);
    }
    this.#forEachSharedUse(ALL_TIMES, allRows(run), (row, _, cores, from, to) =>
      add(weights[row] * cores, from, to),
    );
  }

  /** @param {import("./curve.js").AddStretch} add */
  #addWaits(add) {
    const { count, since, from, open } = this.run.entries;
    for (let entry = 0; entry < count; entry++) {
      if (this.has(entry))
        add(1, since[entry], open[entry] && !hasRun(this.run, entry) ? Infinity : from[entry]);
    }
  }

  /** @param {import("./curve.js").AddStretch} add */
  #addAveragedWaits(add) {
    const { overview } = this.run;
    if (!overview?.queue) return;
    const { queue, neverStarted } = overview;
    for (let bin = 0; bin < queue.count; bin++)
      add(queue.value(0, bin), queue.edge(bin), queue.edge(bin + 1));
    add(neverStarted, queue.end, Infinity);
  }
}

/**
 * Its kind is twice its layer, and one more if it computes.
 * @typedef {{time: number, kind: number, cores: number, counts: boolean}} Change
 */

/**
 * Shares a row's cores among those that compute, and what is left among those in transfer. Gives
 * the layer, cores, beginning and end of each stretch that counts, and whether it computes.
 * @param {Change[]} changes @param {number} capacity @param {number} kinds
 */
function takeTurns(changes, capacity, kinds) {
  changes.sort((a, b) => a.time - b.time);
  const [asked, totals] = [new Float64Array(kinds), [0, 0]];
  /** @type {number[]} */
  const uses = [];
  changes.forEach(({ time, kind, cores, counts }, at) => {
    totals[kind % 2] += cores;
    if (counts) asked[kind] += cores;
    const next = changes[at + 1]?.time ?? time;
    if (next === time) return;
    const rooms = [Math.max(0, capacity - totals[1]), capacity];
    asked.forEach((own, kind) => {
      const share = Math.min(1, rooms[kind % 2] / totals[kind % 2]);
      if (own * share > 0) uses.push(kind >> 1, own * share, time, next, kind % 2);
    });
  });
  return uses;
}
