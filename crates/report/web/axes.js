// The layout of a run's chart, and what is written around its paintings.

import { gauge } from "./brush.js";
import { timeTicks } from "./clock.js";
import { GRID_LINE, LINE_HEIGHT, SOFT_INK, clamp, elide } from "./dom.js";
import { decimal, percent } from "./format.js";
import { rowName } from "./run.js";

/** @typedef {import("./brush.js").Brush} Brush */
/** @typedef {import("./dom.js").Box} Box */
/** @typedef {import("./paint.js").Layout} Layout */
/** @typedef {import("./run.js").Run} Run */
/** @typedef {import("./view.js").Zoom} Zoom */

const CURVE_HEIGHT = 64;
const CURVE_GAP = 28;
const TICK_GAP = 14;

const widthOf = (/** @type {string} */ text) => gauge.measureText(text).width;

/** @param {Run} run @param {number} room In pixels. @returns {Layout} */
export function layOut(run, room) {
  const { count, peaks } = run.rows;
  const width = Math.max(280, room);
  const nameWidth = (/** @type {number} */ step) =>
    widthOf(rowName(run, Math.floor((step * (count - 1)) / 64)));
  const widest = Math.max(...Array.from({ length: 65 }, (_, step) => nameWidth(step)));
  // Among many rows, a label names two.
  const x = Math.round(clamp(count > 16 ? 2 * widest + 28 : widest + 12, 84, Math.min(230, width / 3.5)));
  const height = clamp(Math.max(44 * count, 8 * peaks.reduce((sum, peak) => sum + peak, 0)), 96, 340);
  const gantt = { x, y: 6, width: width - x - 12, height };
  const below = (/** @type {Box} */ box) => ({
    ...box,
    y: box.y + box.height + CURVE_GAP,
    height: CURVE_HEIGHT,
  });
  const utilisation = below(gantt);
  const queue = below(utilisation);
  return { gantt, utilisation, queue, width, height: queue.y + queue.height + 26 };
}

/**
 * "host-10 – host-14", and then the shorter ways to say it.
 * @param {Run} run @param {number} first @param {number} last
 */
export function bandNames(run, first, last) {
  const [from, to] = [rowName(run, first), rowName(run, last)];
  if (first === last) return [from];
  const stem = from.replace(/\d+$/, "");
  const numbered = stem === to.replace(/\d+$/, "") ? [`${from}–${to.slice(stem.length)}`] : [];
  return [`${from} – ${to}`, ...numbered, `${from} +${decimal(last - first)}`];
}

/**
 * The names of rows and curves.
 * @param {Brush} brush @param {import("./paint.js").Painting} painting @param {Zoom} rows
 */
export function drawNames(brush, { run, layout, labels, topShare, topQueue }, rows) {
  const { gantt, utilisation, queue } = layout;
  const names = labels.map(({ first, last }) => bandNames(run, first, last));
  const room = gantt.x - 8;
  const fits = (/** @type {string} */ name) => widthOf(name) <= room;
  // If one must be short, all are.
  const shortest = names.every(([full]) => fits(full)) ? 0 : 1;
  let free = gantt.y;
  labels.forEach(({ at }, index) => {
    const y = gantt.y + rows.fraction(at) * gantt.height;
    if (y < free || y > gantt.y + gantt.height) return;
    const name = names[index].slice(shortest).find(fits) ?? elide(gauge, names[index].at(-1) ?? "", room);
    brush.text(name, { x: gantt.x - 7, y }, { align: "right" });
    free = y + LINE_HEIGHT;
  });
  const ofWhat = run.entries.hasGpus ? " of cores" : "";
  const held = run.use.isUtilisation ? `Utilisation${ofWhat}` : run.subject.held;
  const how = run.overview ? ", averaged" : "";
  nameCurve(brush, layout, utilisation, held + how, percent(topShare));
  nameCurve(brush, layout, queue, run.subject.queue + how, decimal(topQueue));
}

/** @param {Brush} brush @param {Layout} layout @param {Box} box @param {string} title @param {string} top */
function nameCurve(brush, layout, box, title, top) {
  brush.text(top, { x: box.x - 7, y: box.y + 4 }, { align: "right", colour: SOFT_INK });
  brush.text("0", { x: box.x - 7, y: box.y + box.height - 4 }, { align: "right", colour: SOFT_INK });
  // Bold letters are wider.
  const x = clamp(layout.width - 1.15 * widthOf(title), 0, box.x);
  brush.text(title, { x, y: box.y - 12 }, { align: "left", isBold: true });
}

/**
 * As many ticks as have room for their labels, each with its place.
 * @param {Run} run @param {Zoom} times @param {Layout} layout
 */
function placeTicks(run, times, { gantt, width }) {
  for (let most = Math.max(3, gantt.width / 80); ; most *= 0.8) {
    const ticks = timeTicks(run, times, most).map(({ time, label }) => {
      const [x, half] = [Math.round(gantt.x + times.fraction(time) * gantt.width), widthOf(label) / 2];
      return { x, label, half, middle: clamp(x, half, width - half) };
    });
    /** @param {typeof ticks[0]} a @param {typeof ticks[0]} b */
    const areApart = (a, b) => a.middle + a.half + TICK_GAP <= b.middle - b.half;
    if (ticks.every((tick, at) => at === 0 || areApart(ticks[at - 1], tick))) return ticks;
    if (most < 2) return ticks.slice(0, 1);
  }
}

/** It goes behind the painting. @param {Brush} brush @param {Run} run @param {Zoom} times @param {Layout} layout */
export function drawTimeAxis(brush, run, times, layout) {
  const { gantt, queue } = layout;
  const floor = queue.y + queue.height;
  for (const { x, label, middle } of placeTicks(run, times, layout)) {
    brush.rect(GRID_LINE, x - 1, gantt.y, 1, gantt.height + 6);
    brush.rect(SOFT_INK, x - 1, floor, 1, 5);
    brush.text(label, { x: middle, y: floor + 15 }, { align: "center" });
  }
  brush.rect(SOFT_INK, gantt.x, floor, gantt.width, 1);
}
