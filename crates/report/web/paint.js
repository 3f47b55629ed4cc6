// What a run looks like in one view, without its axes.

import { BACKDROP, LINE_HEIGHT, SOFT_INK, contains, freshPen, strokeLine, write } from "./dom.js";
import { roundUp } from "./format.js";
import { coresHeld, coresInUse, queueLengths, totalOf } from "./profile.js";
import { forEachSpan, overviewAt, rowName } from "./run.js";

/** @typedef {import("./dom.js").Box} Box */
/** @typedef {import("./dom.js").Pen} Pen */
/** @typedef {import("./run.js").Run} Run */
/** @typedef {import("./view.js").View} View */
/** @typedef {{gantt: Box, utilisation: Box, queue: Box, width: number, height: number}} Layout */
/** @typedef {{box: Box, span: number, row: number}} DrawnSpan */
/** @typedef {{box: Box, name: string, capacity: number, layers: Float64Array[]}} DrawnBand */

const MOST_DRAWN_SPANS = 20000;
const MOST_ROWS_PER_PIXEL = 4;
const BAND_PITCH = 16;
const MARK_WIDTH = 3;

export class Painting {
  /** @type {DrawnSpan[]} */
  spans = [];
  /** Empty if spans are drawn one by one. @type {DrawnBand[]} */
  bands = [];
  /** Each with its place among the rows. @type {{at: number, name: string}[]} */
  labels = [];

  /** @param {HTMLCanvasElement} canvas @param {Run} run @param {View} view @param {Layout} layout */
  constructor(canvas, run, view, layout) {
    this.run = run;
    this.layout = layout;
    this.times = view.times.copy();
    this.rows = view.rows.copy();
    this.columns = Math.round(layout.gantt.width);
    this.pen = freshPen(canvas, layout.width, layout.height);
    const hatch = hatching(this.pen);
    this.fills = run.colours.map((colour) => colour ?? hatch);

    const inUse = coresInUse(run, this.times, this.columns);
    const capacity = Math.max(1, run.capacity);
    // Time-sharing can hand out more cores than there are, and a huge cluster may be all but idle.
    const most = Math.max(...totalOf(inUse)) / capacity;
    this.topShare = most > 1.001 || (most > 0 && most < 0.1) ? roundUp(most) : 1;
    this.#stack(layout.utilisation, inUse, this.fills, this.topShare * capacity);

    const waiting = queueLengths(run, this.times, this.columns);
    this.topQueue = roundUp(Math.max(2, ...waiting), [1, 2, 3, 4, 5, 6, 8]);
    this.#stack(layout.queue, [waiting], ["#8b93a1"], this.topQueue);

    if (this.#hasRoomForSpans()) this.#paintSpans();
    else this.#paintBands();
  }

  /** @param {number} time */
  #x(time) {
    const { x, width } = this.layout.gantt;
    return x + Math.min(Math.max(this.times.fraction(time), 0), 1) * width;
  }

  /** @param {number} row */
  #y(row) {
    return this.layout.gantt.y + this.rows.fraction(row) * this.layout.gantt.height;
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
    const { firstPieces, pieceStarts, pieceSizes } = run.spans;
    const pitch = layout.gantt.height / rows.size;
    const margin = pitch < 5 ? 0 : Math.min(0.1, 3 / pitch);
    // Tasks may run within a reservation, so that is painted first.
    forEachSpan(run, this.times, rows, (span, row) => {
      if (run.spans.layers[span] === run.reservedLayer)
        this.#paintSpan(span, row, this.#y(row + margin), this.#y(row + 1 - margin));
    });
    forEachSpan(run, this.times, rows, (span, row) => {
      const y = (/** @type {number} */ core) =>
        this.#y(row + margin + ((1 - 2 * margin) * core) / run.rows.peaks[row]);
      if (run.spans.layers[span] === run.outageLayer)
        this.#paintSpan(span, row, y(0), y(run.rows.peaks[row]));
      for (let piece = firstPieces[span]; piece < firstPieces[span + 1]; piece++) {
        this.#paintSpan(span, row, y(pieceStarts[piece]), y(pieceStarts[piece] + pieceSizes[piece]));
      }
    });
    const stride = Math.ceil(roundUp((LINE_HEIGHT + 1) / pitch));
    for (
      let row = Math.floor(rows.low / stride) * stride;
      row < Math.min(rows.high, run.rows.count);
      row += stride
    ) {
      this.#label(row, row + 1, rowName(run, row));
    }
  }

  /** Names what is in sight of these rows. @param {number} low @param {number} high @param {string} name */
  #label(low, high, name) {
    const [first, last] = [Math.max(low, this.rows.low), Math.min(high, this.rows.high)];
    const isSliver = last - first < 0.5 * Math.min(high - low, this.rows.size / 8);
    if (!isSliver) this.labels.push({ at: (first + last) / 2, name });
  }

  /** @param {number} span @param {number} row @param {number} top @param {number} bottom */
  #paintSpan(span, row, top, bottom) {
    const { pen, run } = this;
    const { gantt } = this.layout;
    const y = Math.max(Math.round(top), gantt.y);
    const foot = Math.min(Math.round(bottom) - (bottom - top > 4 ? 1 : 0), gantt.y + gantt.height);
    if (foot < y) return;
    const [x, start, end, to] = [run.spans.from, run.spans.start, run.spans.end, run.spans.to].map((times) =>
      this.#x(times[span]),
    );
    // A hairline parts a span from the next, if it is wide enough to spare one.
    const box = {
      x,
      y,
      width: to - x > 4 ? to - x - 1 : Math.max(to - x, 0.5),
      height: Math.max(foot - y, 1),
    };
    const layer = run.spans.layers[span];
    const work = to > x ? Math.max(0, Math.min(end, x + box.width) - start) : box.width;
    pen.fillStyle = this.fills[run.transferLayers[layer]];
    pen.fillRect(x, y, Math.min(start - x, box.width), box.height);
    pen.fillRect(start + work, y, Math.max(0, x + box.width - start - work), box.height);
    pen.fillStyle = this.fills[layer];
    pen.fillRect(start, y, work, box.height);
    if (run.spans.preempted[span]) {
      const width = Math.min(MARK_WIDTH, box.width / 3);
      pen.fillStyle = this.fills[run.preemptedLayer];
      pen.fillRect(x + box.width - width, y, width, box.height);
    }
    const label = run.spans.labels[span];
    if (box.height >= LINE_HEIGHT && work > 16 && pen.measureText(label).width + 6 < work) {
      write(
        pen,
        label,
        { x: start + work / 2, y: y + box.height / 2 + 0.5 },
        "center",
        run.textColours[layer],
      );
    }
    this.spans.push({ box, span, row });
  }

  #paintBands() {
    const { run, rows } = this;
    const { gantt } = this.layout;
    const perBand =
      overviewAt(run, this.times.high)?.rowsPerBand ??
      Math.ceil(roundUp((rows.size * BAND_PITCH) / gantt.height, [1, 2, 2.5, 4, 5]));
    const low = Math.floor(rows.low / perBand) * perBand;
    const high = Math.min(Math.ceil(rows.high / perBand) * perBand, run.rows.count);
    coresHeld(run, this.times, { low, high }, perBand, this.columns).forEach((layers, band) => {
      const [first, end] = [low + band * perBand, Math.min(low + (band + 1) * perBand, high)];
      // A band is as tall as its part in sight, so that it always shows in full.
      const y = Math.round(this.#y(Math.max(first, rows.low)));
      const box = { ...gantt, y, height: Math.max(1, Math.round(this.#y(Math.min(end, rows.high))) - y - 2) };
      const name = rowName(run, first) + (end - first > 1 ? ` – ${rowName(run, end - 1)}` : "");
      const capacity = Math.max(1, run.rows.coresBefore[end] - run.rows.coresBefore[first]);
      this.#stack(box, layers, this.fills, capacity);
      this.bands.push({ box, name, capacity, layers });
      this.#label(first, end, name);
    });
  }

  /** @param {Box} box @param {Float64Array[]} layers @param {(string | CanvasPattern)[]} fills @param {number} top */
  #stack(box, layers, fills, top) {
    const { pen } = this;
    const floor = box.y + box.height;
    pen.fillStyle = BACKDROP;
    pen.fillRect(box.x, box.y, box.width, box.height);
    const roof = totalOf(layers);
    const scales = roof.map((total) => box.height / Math.max(top, total));
    // Each layer reaches down to the floor behind those below it, which leaves no seams.
    for (let layer = layers.length - 1; layer >= 0; layer--) {
      if (!layers[layer].some((value) => value > 0)) continue;
      pen.fillStyle = fills[layer];
      for (let column = 0; column < roof.length; column++) {
        const height = roof[column] * scales[column];
        if (layers[layer][column] > 0) pen.fillRect(box.x + column, floor - height, 1, height);
        roof[column] -= layers[layer][column];
      }
    }
  }

  /** @param {import("./dom.js").Point} point */
  spanAt(point) {
    const within = (/** @type {number} */ slack) =>
      this.spans.findLast(({ box }) => contains(box, point, slack));
    return within(0) ?? within(2);
  }
}

/** @param {Pen} pen */
function hatching(pen) {
  const tile = freshPen(document.createElement("canvas"), 5, 5, 1);
  tile.fillStyle = "#ececec";
  tile.fillRect(0, 0, 5, 5);
  strokeLine(
    tile,
    [
      { x: 0, y: 5 },
      { x: 5, y: 0 },
    ],
    SOFT_INK,
  );
  return pen.createPattern(tile.canvas, "repeat") ?? SOFT_INK;
}
