// Ties a run's chart to the mouse and the keyboard.

import { Chart } from "./chart.js";
import { describeBand, describeMoment, describePainting, describeSpan } from "./details.js";
import {
  arrowKeys,
  clamp,
  contains,
  find,
  hideTooltip,
  onKeys,
  onPointer,
  onWidth,
  placeAt,
  pointIn,
  showTooltip,
} from "./dom.js";
import { Playhead } from "./playhead.js";
import { readRun } from "./run.js";
import { wholeView } from "./view.js";

/** @typedef {import("./dom.js").Point} Point */

/** Tells what is under the pointer, or steps from task to task. */
class Inspector {
  /** @type {import("./paint.js").DrawnSpan | undefined} */
  #chosen;

  /** @param {Element} section @param {Chart} chart */
  constructor(section, chart) {
    this.chart = chart;
    this.outline = find(section, ".outline", HTMLElement);
  }

  clear() {
    this.#chosen = undefined;
    placeAt(this.outline, undefined);
    hideTooltip();
  }

  /** @param {Point} point */
  hover(point) {
    const { canvas, run, view, painting, layout, isStale } = this.chart;
    this.clear();
    if (isStale) return;
    const drawn = painting.spanAt(point);
    const band = painting.bands.find(({ box }) => contains({ ...box, height: box.height + 2 }, point));
    const curve = [layout.utilisation, layout.queue].find((box) => contains(box, point));
    if (drawn) this.#choose(drawn, point);
    else if (band) showTooltip(describeBand(painting, band, point.x), canvas, point);
    else if (curve) {
      const time = view.times.at((point.x - curve.x) / curve.width);
      showTooltip(describeMoment(run, time, view.times.size / curve.width), canvas, point);
    }
  }

  /** @param {1 | -1} direction */
  step(direction) {
    const { spans } = this.chart.painting;
    const index = this.#chosen ? spans.indexOf(this.#chosen) + direction : Math.min(direction, 0);
    const drawn = spans.at(index % spans.length);
    if (drawn)
      this.#choose(drawn, { x: drawn.box.x + drawn.box.width / 2, y: drawn.box.y + drawn.box.height });
  }

  /** @param {import("./paint.js").DrawnSpan} drawn @param {Point} point */
  #choose(drawn, point) {
    this.#chosen = drawn;
    placeAt(this.outline, drawn.box);
    showTooltip(describeSpan(this.chart.run, drawn), this.chart.canvas, point);
  }
}

/** @param {Element} section @param {import("./run.js").RunData} data */
export async function startPlayer(section, data) {
  const run = await readRun(data);
  const view = wholeView(run);
  const { times, rows } = view;
  const canvas = find(section, "canvas", HTMLCanvasElement);
  const caption = find(section, ".caption", HTMLElement);
  const chart = new Chart(canvas, run, view, () => {
    canvas.ariaBusy = String(chart.isStale);
    caption.textContent = describePainting(chart.painting);
    playhead.follow();
  });
  const playhead = new Playhead(section, chart);
  const inspector = new Inspector(section, chart);
  onWidth(canvas, () => chart.fit());

  /** @param {() => void} change */
  const changeView = (change) => {
    change();
    inspector.clear();
    canvas.ariaBusy = "true";
    chart.update();
  };
  /** @param {number} right @param {number} down Both as shares of the view. */
  const pan = (right, down) =>
    changeView(() => {
      times.pan(right);
      rows.pan(down);
    });
  /** @param {MouseEvent} event @param {number} factor */
  const zoomAtPointer = (event, factor) =>
    changeView(() => {
      const [{ x, y }, { gantt }] = [pointIn(canvas, event), chart.layout];
      if (event.shiftKey) rows.zoom(factor, clamp((y - gantt.y) / gantt.height, 0, 1));
      else times.zoom(factor, clamp((x - gantt.x) / gantt.width, 0, 1));
    });
  const zoomAtPlayhead = (/** @type {number} */ factor) => () =>
    changeView(() => times.zoom(factor, clamp(playhead.fraction, 0, 1)));

  /** @type {Record<string, () => void>} */
  const actions = {
    "+": zoomAtPlayhead(2),
    "=": zoomAtPlayhead(2),
    "-": zoomAtPlayhead(1 / 2),
    "]": () => changeView(() => rows.zoom(2, 0)),
    "[": () => changeView(() => rows.zoom(1 / 2, 0)),
    0: () => changeView(() => [times, rows].forEach((zoom) => zoom.reset())),
    n: () => inspector.step(1),
    p: () => inspector.step(-1),
    " ": () => playhead.toggle(),
    ...arrowKeys((right, down) => pan(right / 5, down / 5)),
  };
  onKeys(canvas, actions);
  for (const button of section.querySelectorAll("button[data-key]")) {
    button.addEventListener("click", actions[button.getAttribute("data-key") ?? ""]);
  }
  onPointer(canvas, {
    hover: (point) => inspector.hover(point),
    leave: () => inspector.clear(),
    drag: ({ x, y }) => pan(-x / chart.layout.gantt.width, -y / chart.layout.gantt.height),
  });
  canvas.addEventListener("dblclick", (event) => zoomAtPointer(event, 4));
  canvas.addEventListener(
    "wheel",
    (event) => {
      // A plain wheel scrolls the page. Browsers report a pinch as a wheel with Ctrl.
      if (!(event.ctrlKey || event.metaKey || event.shiftKey)) return;
      event.preventDefault();
      zoomAtPointer(event, 2 ** (-clamp(event.deltaY || event.deltaX, -40, 40) / 60));
    },
    { passive: false },
  );
}
