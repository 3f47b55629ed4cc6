// Tells what is under the pointer, steps from task to task, and outlines the task in question.

import { describeBand, describeColumn, describeEntry } from "./details.js";
import { contains, find, hideTooltip, placeAt, showTooltip } from "./dom.js";
import { attemptsOf } from "./entries.js";

/** @typedef {import("./dom.js").Point} Point */

const MOST_OUTLINES = 2000;

export class Inspector {
  /** The entry that the tooltip tells of. @type {number | undefined} */
  #pointed;
  /** The one that stays outlined and described. @type {number | undefined} */
  #pinned;

  /** @param {Element} section @param {import("./chart.js").Chart} chart */
  constructor(section, chart) {
    this.chart = chart;
    this.outlines = find(section, ".outlines", HTMLElement);
    this.account = find(section, ".pinned", HTMLElement);
  }

  /** Takes the tooltip away. */
  clear() {
    this.#pointed = undefined;
    hideTooltip();
    this.outline();
  }

  /** @param {number | undefined} entry */
  pin(entry) {
    this.#pinned = entry;
    this.account.textContent =
      entry === undefined ? "" : `${describeEntry(this.chart.run, entry).join(". ")}.`;
    this.outline();
  }

  /** Draws around all that the task held, in every attempt. */
  outline() {
    const { run, painting, isStale } = this.chart;
    const entry = this.#pointed ?? this.#pinned;
    const attempts = entry === undefined || isStale ? [] : attemptsOf(run, entry);
    const boxes = attempts.flatMap((attempt) => painting.boxesOf(attempt)).slice(0, MOST_OUTLINES);
    this.outlines.replaceChildren(
      ...boxes.map((box) => {
        const element = Object.assign(document.createElement("div"), { className: "outline" });
        placeAt(element, box);
        return element;
      }),
    );
  }

  /** @param {Point} point */
  hover(point) {
    const { canvas, painting, layout, isStale } = this.chart;
    const drawn = isStale ? undefined : painting.spanAt(point);
    if (drawn) return this.#pointAt(drawn.entry, point);
    this.clear();
    if (isStale) return;
    const band = painting.bands.find(({ box }) => contains({ ...box, height: box.height + 2 }, point));
    const curve = [layout.utilisation, layout.queue].find((box) => contains(box, point));
    if (band) showTooltip(describeBand(painting, band, point.x), canvas, point);
    else if (curve) showTooltip(describeColumn(painting, point.x - curve.x), canvas, point);
  }

  /** Goes to the next or the last that began, of those in view. @param {1 | -1} direction */
  step(direction) {
    const boxes = new Map(this.chart.painting.spans.map(({ entry, box }) => [entry, box]));
    const entries = [...boxes.keys()].sort((a, b) => a - b);
    const index =
      this.#pointed === undefined ? Math.min(direction, 0) : entries.indexOf(this.#pointed) + direction;
    const entry = entries.at(index % entries.length) ?? -1;
    const box = boxes.get(entry);
    if (box) this.#pointAt(entry, { x: box.x + box.width / 2, y: box.y + box.height });
  }

  /** @param {number} entry @param {Point} point */
  #pointAt(entry, point) {
    if (entry !== this.#pointed) {
      this.#pointed = entry;
      this.outline();
    }
    showTooltip(describeEntry(this.chart.run, entry), this.chart.canvas, point);
  }
}
