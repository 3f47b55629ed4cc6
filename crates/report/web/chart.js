// The Gantt chart, utilisation and queue length over one axis of time.

import { drawNames, drawTimeAxis, layOut } from "./axes.js";
import { CanvasBrush } from "./brush.js";
import { ALL_GROUPS, Load } from "./load.js";
import { Painting } from "./paint.js";

/** @typedef {import("./dom.js").Box} Box */
/** @typedef {import("./dom.js").Pen} Pen */
/** @typedef {import("./run.js").Run} Run */

/** In milliseconds. A painting that takes longer is only stretched until the view has come to rest. */
const FRAME = 25;
const REST = 120;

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
    this.load = new Load(run, ALL_GROUPS);
    this.layout = layOut(run, canvas.clientWidth);
    this.painting = this.#paint();
  }

  /** Draws so many pixels wide. */
  fit(width = this.canvas.clientWidth) {
    if (width !== this.layout.width) {
      this.layout = layOut(this.run, width);
      this.painting = this.#paint();
    }
    this.#compose();
  }

  /** Follows a change of the view or of the load. */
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
    const brush = new CanvasBrush(this.#backstage, this.layout);
    const painting = new Painting(brush, this.load, this.view, this.layout);
    this.#cost = performance.now() - began;
    this.isStale = false;
    return painting;
  }

  #compose() {
    const { layout, painting, view } = this;
    const { gantt, utilisation, queue } = layout;
    const brush = new CanvasBrush(this.canvas, layout);
    drawTimeAxis(brush, this.run, view.times, layout);
    this.#place(brush.pen, gantt, view.rows.fraction(painting.rows.low), painting.rows.size / view.rows.size);
    for (const curve of [utilisation, queue]) this.#place(brush.pen, curve, 0, 1);
    drawNames(brush, painting, view.rows);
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
}
