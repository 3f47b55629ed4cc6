// What a run looks like in one view, without its axes.

import { gauge } from "./brush.js";
import { BACKDROP, LINE_HEIGHT, clamp, contains } from "./dom.js";
import { stateOf } from "./entries.js";
import { roundUp } from "./format.js";
import { coresHeld, coresInUse, fitted, totalOf } from "./profile.js";
import { fillsRow, forEachSpan, overviewAt } from "./run.js";

/** @typedef {import("./dom.js").Box} Box */
/** @typedef {import("./brush.js").Fill} Fill */
/** @typedef {import("./view.js").View} View */
/** @typedef {{gantt: Box, utilisation: Box, queue: Box, width: number, height: number}} Layout */
/** @typedef {{box: Box, entry: number}} DrawnSpan */
/** @typedef {{box: Box, first: number, last: number, capacity: number, layers: Float64Array[]}} DrawnBand */

const MOST_DRAWN_SPANS = 20000;
const MOST_ROWS_PER_PIXEL = 4;
const BAND_PITCH = 16;
const MARK_WIDTH = 3;
const QUEUE_COLOUR = "#a9b0bc";
const PEAK_COLOUR = "#3d4654";
/** That of the tasks of other users than the chosen one. */
const FAINT = "#ebebeb";
const ROUND_TOPS = [1, 1.2, 1.5, 2, 3, 4, 5, 6, 8];

export class Painting {
  /** @type {DrawnSpan[]} */
  spans = [];
  /** Empty if spans are drawn one by one. @type {DrawnBand[]} */
  bands = [];
  /**
   * The first and the last row that each names, and its place among the rows.
   * @type {{at: number, first: number, last: number}[]}
   */
  labels = [];

  /**
   * @param {import("./brush.js").Brush} brush @param {import("./load.js").Load} load @param {View} view
   * @param {Layout} layout
   */
  constructor(brush, load, view, layout) {
    const { run } = load;
    this.brush = brush;
    this.load = load;
    this.run = run;
    this.layout = layout;
    this.times = view.times.copy();
    this.rows = view.rows.copy();
    this.columns = Math.round(layout.gantt.width);

    const inUse = coresInUse(load, this.times, this.columns);
    const capacity = Math.max(1, run.use.capacity);
    this.peakCores = load.held?.over(this.times, this.columns).peaks ?? totalOf(inUse);
    // VMs can have more cores than their hosts, and a huge cluster may be all but idle.
    const most = Math.max(...this.peakCores) / capacity;
    this.topShare = most > 1.001 || (most > 0 && most < 0.1) ? roundUp(most, ROUND_TOPS) : 1;
    this.#stack(layout.utilisation, inUse, run.colours, this.topShare * capacity);
    if (!run.overview) this.#crest(layout.utilisation, this.peakCores, this.topShare * capacity);

    this.queue = load.queue.over(this.times, this.columns);
    this.topQueue = Math.ceil(roundUp(Math.max(2, ...this.queue.peaks), ROUND_TOPS) - 1e-9);
    this.#stack(layout.queue, [this.queue.means], [QUEUE_COLOUR], this.topQueue);
    this.#crest(layout.queue, this.queue.peaks, this.topQueue);

    if (this.#hasRoomForSpans()) this.#paintSpans();
    else this.#paintBands();
  }

  /** @param {number} time */
  #x(time) {
    const { x, width } = this.layout.gantt;
    return x + clamp(this.times.fraction(time), 0, 1) * width;
  }

  /** @param {number} row */
  #y(row) {
    return this.layout.gantt.y + this.rows.fraction(row) * this.layout.gantt.height;
  }

  /** The top of a point in a row, a share of the way down its cores. @param {number} row @param {number} share */
  #depth(row, share) {
    const pitch = this.layout.gantt.height / this.rows.size;
    const margin = pitch < 5 ? 0 : Math.min(0.1, 3 / pitch);
    return this.#y(row + margin + (1 - 2 * margin) * share);
  }

  /** The top and the foot of each piece of an entry, with those that touch as one. @param {number} entry */
  #stripes(entry) {
    const { entries, spans, rows } = this.run;
    const pieces = [];
    for (let span = entries.firstSpans[entry]; span < entries.firstSpans[entry + 1]; span++) {
      const row = spans.rows[span];
      if (fillsRow(this.run, entries.layers[entry])) pieces.push({ row, low: 0, high: 1 });
      for (let piece = spans.firstPieces[span]; piece < spans.firstPieces[span + 1]; piece++) {
        const [start, peak] = [spans.pieceStarts[piece], rows.peaks[row]];
        pieces.push({ row, low: start / peak, high: (start + spans.pieceSizes[piece]) / peak });
      }
    }
    /** @type {{top: number, foot: number}[]} */
    const stripes = [];
    let reached = NaN;
    for (const { row, low, high } of pieces.sort((a, b) => a.row - b.row || a.low - b.low)) {
      if (row + low !== reached) stripes.push({ top: this.#depth(row, low), foot: NaN });
      stripes[stripes.length - 1].foot = this.#depth(row, high);
      reached = row + high;
    }
    return stripes;
  }

  #hasRoomForSpans() {
    const { run, times, rows } = this;
    const { width, height } = this.layout.gantt;
    if (overviewAt(run, times.high) || rows.size > MOST_ROWS_PER_PIXEL * height) return false;
    const cores = run.rows.peaks
      .subarray(Math.floor(rows.low), Math.ceil(rows.high))
      .reduce((sum, peak) => sum + peak, 0);
    let count = 0;
    forEachSpan(run, times, rows, () => count++);
    return count <= Math.min(MOST_DRAWN_SPANS, (cores * width) / 2);
  }

  #paintSpans() {
    const { run, rows, layout } = this;
    /** @type {Set<number>} */
    const inView = new Set();
    forEachSpan(run, this.times, rows, (_span, _row, entry) => inView.add(entry));
    // Tasks may run within a reservation, so that is painted first.
    const isReserved = (/** @type {number} */ entry) =>
      Number(run.entries.layers[entry] === run.reservedLayer);
    for (const entry of [...inView].sort((a, b) => isReserved(b) - isReserved(a))) {
      for (const { top, foot } of this.#stripes(entry)) this.#paintSpan(entry, top, foot);
    }
    const stride = Math.ceil(roundUp(((LINE_HEIGHT + 1) * rows.size) / layout.gantt.height));
    const end = Math.min(rows.high, run.rows.count);
    for (let row = Math.floor(rows.low / stride) * stride; row < end; row += stride)
      this.#label(row, row + 1);
  }

  /** Names what is in sight of these rows. @param {number} first @param {number} end */
  #label(first, end) {
    const [low, high] = [Math.max(first, this.rows.low), Math.min(end, this.rows.high)];
    const isSliver = high - low < 0.5 * Math.min(end - first, this.rows.size / 8);
    if (!isSliver) this.labels.push({ at: (low + high) / 2, first, last: end - 1 });
  }

  /** @param {number} entry @param {number} top @param {number} bottom */
  #paintSpan(entry, top, bottom) {
    const { brush, run } = this;
    const { entries, colours } = run;
    const { gantt } = this.layout;
    const y = Math.max(Math.round(top), gantt.y);
    const foot = Math.min(Math.round(bottom) - (bottom - top > 4 ? 1 : 0), gantt.y + gantt.height);
    if (foot < y) return;
    const [x, start, end, to] = [entries.from, entries.start, entries.end, entries.to].map((times) =>
      this.#x(times[entry]),
    );
    // A hairline parts a span from the next, if it is wide enough to spare one.
    const [width, height] = [to - x > 4 ? to - x - 1 : Math.max(to - x, 0.5), Math.max(foot - y, 1)];
    if (!this.load.has(entry)) return brush.rect(FAINT, x, y, width, height);
    const layer = entries.layers[entry];
    const work = to > x ? Math.max(0, Math.min(end, x + width) - start) : width;
    const transfer = colours[run.transferLayers[layer]];
    brush.rect(transfer, x, y, Math.min(start - x, width), height);
    brush.rect(transfer, start + work, y, Math.max(0, x + width - start - work), height);
    brush.rect(colours[layer], start, y, work, height);
    if (["suspended", "preempted"].includes(stateOf(run, entry)) && entries.to[entry] <= this.times.high) {
      const mark = Math.min(MARK_WIDTH, width / 3);
      brush.rect(colours[run.preemptedLayer], x + width - mark, y, mark, height);
    }
    const label = entries.labels[entry];
    if (height >= LINE_HEIGHT && work > 16 && gauge.measureText(label).width + 6 < work) {
      const middle = { x: start + work / 2, y: y + height / 2 + 0.5 };
      brush.text(label, middle, { align: "center", colour: run.textColours[layer] });
    }
    this.spans.push({ box: { x, y, width, height }, entry });
  }

  #paintBands() {
    const { run, rows } = this;
    const { gantt } = this.layout;
    const perBand =
      overviewAt(run, this.times.high)?.rowsPerBand ??
      Math.ceil(roundUp((rows.size * BAND_PITCH) / gantt.height, [1, 2, 2.5, 4, 5]));
    const low = Math.floor(rows.low / perBand) * perBand;
    const high = Math.min(Math.ceil(rows.high / perBand) * perBand, run.rows.count);
    coresHeld(this.load, this.times, { low, high }, perBand, this.columns).forEach((layers, band) => {
      const [first, end] = [low + band * perBand, Math.min(low + (band + 1) * perBand, high)];
      // A band is as tall as its part in sight, so that it always shows in full.
      const y = Math.round(this.#y(Math.max(first, rows.low)));
      const box = { ...gantt, y, height: Math.max(1, Math.round(this.#y(Math.min(end, rows.high))) - y - 2) };
      const capacity = Math.max(1, run.rows.coresBefore[end] - run.rows.coresBefore[first]);
      this.#stack(box, fitted(run, layers, capacity), run.colours, capacity);
      this.bands.push({ box, first, last: end - 1, capacity, layers });
      this.#label(first, end);
    });
  }

  /** @param {Box} box @param {Float64Array[]} layers @param {Fill[]} fills @param {number} top */
  #stack(box, layers, fills, top) {
    const { brush } = this;
    brush.rect(BACKDROP, box.x, box.y, box.width, box.height);
    const roof = totalOf(layers);
    // Each layer reaches down to the floor behind those below it, which leaves no seams.
    for (let layer = layers.length - 1; layer >= 0; layer--) {
      layers[layer].forEach((value, column) => {
        const height = Math.min(roof[column] / top, 1) * box.height;
        if (value > 0) brush.rect(fills[layer], box.x + column, box.y + box.height - height, 1, height);
        roof[column] -= value;
      });
    }
  }

  /** Draws a line through the peaks. @param {Box} box @param {Float64Array} peaks @param {number} top */
  #crest(box, peaks, top) {
    const depths = peaks.map((peak) => Math.round((1 - Math.min(peak / top, 1)) * box.height));
    depths.forEach((depth, column) => {
      // It rises and falls within the higher column.
      const foot = Math.max(depth + 1, depths[column - 1] ?? 0, depths[column + 1] ?? 0);
      if (peaks[column] > 0) this.brush.rect(PEAK_COLOUR, box.x + column, box.y + depth, 1, foot - depth);
    });
  }

  /** @param {import("./dom.js").Point} point */
  spanAt(point) {
    const within = (/** @type {number} */ slack) =>
      this.spans.findLast(({ box }) => contains(box, point, slack));
    return within(0) ?? within(2);
  }

  /** What is in sight of an entry. @param {number} entry @returns {Box[]} */
  boxesOf(entry) {
    const { entries } = this.run;
    if (entries.to[entry] < this.times.low || entries.from[entry] > this.times.high) return [];
    const { gantt } = this.layout;
    const [x, right] = [this.#x(entries.from[entry]), this.#x(entries.to[entry])];
    return this.#stripes(entry).flatMap(({ top, foot }) => {
      const [y, end] = [Math.max(top, gantt.y), Math.min(foot, gantt.y + gantt.height)];
      return y < end ? [{ x, y, width: right - x, height: end - y }] : [];
    });
  }
}
