// The Gantt chart, utilisation and queue length over one axis of time.

import { FONT, GRID_LINE, LINE_HEIGHT, SOFT_INK, clamp, elide, freshPen, strokeLine, write } from "./dom.js";
import { decimal, percent, timeTicks } from "./format.js";
import { Painting } from "./paint.js";
import { rowName } from "./run.js";

/** @typedef {import("./dom.js").Box} Box */
/** @typedef {import("./dom.js").Pen} Pen */
/** @typedef {import("./run.js").Run} Run */

const CURVE_HEIGHT = 64;
const CURVE_GAP = 28;
/** In milliseconds. A painting that takes longer is only stretched until the view has come to rest. */
const FRAME = 25;
const REST = 120;

/** @param {Run} run @param {HTMLCanvasElement} canvas @returns {import("./paint.js").Layout} */
function layOut(run, canvas) {
  const { count, peaks } = run.rows;
  const width = Math.max(280, canvas.clientWidth);
  const pen = freshPen(document.createElement("canvas"), 1, 1);
  const nameWidth = (/** @type {number} */ step) =>
    pen.measureText(rowName(run, Math.floor((step * (count - 1)) / 64))).width;
  const widest = Math.max(...Array.from({ length: 65 }, (_, step) => nameWidth(step)));
  // Among many rows, a label names two.
  const x = Math.round(clamp(count > 16 ? 2 * widest + 28 : widest + 12, 84, Math.min(230, width / 3)));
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

export class Chart {
  #backstage = document.createElement("canvas");
  #cost = 0;
  #timer = 0;
  #frame = 0;
  /** Whether the painting is of another view. */
  isStale = false;

  /**
   * @param {HTMLCanvasElement} canvas @param {Run} run
   * @param {import("./view.js").View} view @param {() => void} onDrawn
   */
  constructor(canvas, run, view, onDrawn) {
    this.canvas = canvas;
    this.run = run;
    this.view = view;
    this.onDrawn = onDrawn;
    this.layout = layOut(run, canvas);
    this.painting = this.#paint();
  }

  /** Draws at the canvas's present width. */
  fit() {
    if (this.canvas.clientWidth !== this.layout.width) {
      this.layout = layOut(this.run, this.canvas);
      this.painting = this.#paint();
    }
    this.#compose();
  }

  /** Follows a change of the view. */
  update() {
    this.isStale = true;
    cancelAnimationFrame(this.#frame);
    clearTimeout(this.#timer);
    const repaint = () => {
      this.painting = this.#paint();
      this.#compose();
    };
    if (this.#cost > FRAME) this.#timer = setTimeout(repaint, REST);
    this.#frame = requestAnimationFrame(this.#cost > FRAME ? () => this.#compose() : repaint);
  }

  #paint() {
    const began = performance.now();
    const painting = new Painting(this.#backstage, this.run, this.view, this.layout);
    this.#cost = performance.now() - began;
    this.isStale = false;
    return painting;
  }

  #compose() {
    const { layout, painting, view } = this;
    const { gantt, utilisation, queue } = layout;
    const pen = freshPen(this.canvas, layout.width, layout.height);
    this.#drawTimeAxis(pen);
    this.#place(pen, gantt, view.rows.fraction(painting.rows.low), painting.rows.size / view.rows.size);
    this.#drawRowNames(pen);
    const { subject } = this.run;
    const remark = painting.topShare > 1 ? ", above 100% by time-sharing" : "";
    this.#drawCurve(pen, utilisation, subject.held + remark, percent(painting.topShare));
    this.#drawCurve(pen, queue, subject.queue, decimal(painting.topQueue));
    this.onDrawn();
  }

  /**
   * Copies a part of the painting, stretched from its view to the present one.
   * @param {Pen} pen @param {Box} box @param {number} top @param {number} height Both as shares of the box.
   */
  #place(pen, box, top, height) {
    const [painted, { times }] = [this.painting.times, this.view];
    const ratio = this.#backstage.width / this.layout.width;
    pen.save();
    pen.beginPath();
    pen.rect(box.x, box.y, box.width, box.height);
    pen.clip();
    pen.imageSmoothingEnabled = false;
    pen.translate(box.x + times.fraction(painted.low) * box.width, box.y + top * box.height);
    pen.scale(painted.size / times.size, height);
    pen.drawImage(
      this.#backstage,
      box.x * ratio,
      box.y * ratio,
      box.width * ratio,
      box.height * ratio,
      0,
      0,
      box.width,
      box.height,
    );
    pen.restore();
  }

  /** @param {Pen} pen @param {Box} box @param {string} title @param {string} top */
  #drawCurve(pen, box, title, top) {
    this.#place(pen, box, 0, 1);
    write(pen, top, { x: box.x - 7, y: box.y + 4 }, "right", SOFT_INK);
    write(pen, "0", { x: box.x - 7, y: box.y + box.height - 4 }, "right", SOFT_INK);
    pen.font = `600 ${FONT}`;
    write(pen, title, { x: box.x, y: box.y - 10 }, "left");
    pen.font = FONT;
  }

  /** @param {Pen} pen */
  #drawRowNames(pen) {
    const { gantt } = this.layout;
    let free = gantt.y;
    for (const { at, name } of this.painting.labels) {
      const y = gantt.y + this.view.rows.fraction(at) * gantt.height;
      if (y < free || y > gantt.y + gantt.height) continue;
      write(pen, elide(pen, name, gantt.x - 8), { x: gantt.x - 7, y }, "right");
      free = y + LINE_HEIGHT;
    }
  }

  /** @param {Pen} pen */
  #drawTimeAxis(pen) {
    const { gantt, queue, width } = this.layout;
    const { times } = this.view;
    const floor = queue.y + queue.height + 0.5;
    for (const { time, label } of timeTicks(times.low, times.high, Math.max(2, gantt.width / 100))) {
      const x = Math.round(gantt.x + times.fraction(time) * gantt.width) - 0.5;
      strokeLine(
        pen,
        [
          { x, y: gantt.y },
          { x, y: gantt.y + gantt.height + 6 },
        ],
        GRID_LINE,
      );
      strokeLine(
        pen,
        [
          { x, y: floor },
          { x, y: floor + 5 },
        ],
        SOFT_INK,
      );
      write(
        pen,
        label,
        { x: Math.min(x, width - pen.measureText(label).width / 2), y: floor + 15 },
        "center",
      );
    }
    strokeLine(
      pen,
      [
        { x: gantt.x, y: floor },
        { x: gantt.x + gantt.width, y: floor },
      ],
      SOFT_INK,
    );
  }
}
