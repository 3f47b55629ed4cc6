// The part of a run that is in sight.

import { clamp } from "./dom.js";

/** A window on a range. */
export class Zoom {
  /** @param {number} first @param {number} last @param {number} least The narrowest that it gets. */
  constructor(first, last, least) {
    this.first = this.low = first;
    this.last = this.high = last;
    this.least = Math.min(least, last - first);
  }

  get size() {
    return this.high - this.low;
  }

  /** @param {number} fraction */
  at(fraction) {
    return this.low + fraction * this.size;
  }

  /** @param {number} value */
  fraction(value) {
    return (value - this.low) / this.size;
  }

  /** @param {number} low @param {number} size */
  #show(low, size) {
    this.low = Math.max(this.first, Math.min(low, this.last - size));
    this.high = Math.min(this.low + size, this.last);
  }

  /** @param {number} factor Above 1 to zoom in. @param {number} anchor The fraction that stays in place. */
  zoom(factor, anchor) {
    const size = clamp(this.size / factor, this.least, this.last - this.first);
    this.#show(this.at(anchor) - anchor * size, size);
  }

  /** @param {number} share Of the window. */
  pan(share) {
    this.#show(this.at(share), this.size);
  }

  /**
   * Shows these values in the middle of a window of `size`.
   * @param {number} low @param {number} high @param {number} size
   */
  centre(low, high, size) {
    const shown = clamp(size, this.least, this.last - this.first);
    this.#show((low + high - shown) / 2, shown);
  }

  reset() {
    this.low = this.first;
    this.high = this.last;
  }

  copy() {
    return new Zoom(this.low, this.high, this.least);
  }
}

/** @typedef {{times: Zoom, rows: Zoom}} View */

/** @param {import("./run.js").Run} run @returns {View} */
export function wholeView({ range: [first, last], tick, rows }) {
  const finest = Math.max(20 * tick, 1e-11 * last);
  const mostCores = rows.peaks.reduce((most, peak) => Math.max(most, peak), 1);
  return {
    times: new Zoom(first, Math.max(last, first + (last > first ? finest : Math.max(1, finest))), finest),
    rows: new Zoom(0, Math.max(1, rows.count), Math.min(1, 8 / mostCores)),
  };
}
