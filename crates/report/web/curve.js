// An amount over time, exact at every moment.

/** @typedef {(amount: number, from: number, to: number) => void} AddStretch */

/** Sums of weights leave a trace of rounding, far below this. */
const GRAIN = 1e6;

export class Curve {
  /** @param {(add: AddStretch) => void} fill Adds each stretch, whose end may be infinite. */
  constructor(fill) {
    /** @type {number[][]} */
    const [amounts, edges] = [[], []];
    fill((amount, from, to) => {
      if (from >= to || amount === 0) return;
      amounts.push(amount);
      edges.push(from, to);
    });
    /** When the value changes. */
    this.times = new Float64Array(edges).sort().filter((time, at, all) => time !== all[at - 1]);
    /** The value from each of those times on. */
    this.values = new Float64Array(this.times.length);
    amounts.forEach((amount, at) => {
      this.values[this.#stepAt(edges[2 * at])] += amount;
      this.values[this.#stepAt(edges[2 * at + 1])] -= amount;
    });
    let sum = 0;
    this.values.forEach((change, at) => (this.values[at] = Math.round((sum += change) * GRAIN) / GRAIN));
  }

  /** The last change at `time` or before, or −1. @param {number} time */
  #stepAt(time) {
    let [low, high] = [0, this.times.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.times[middle] <= time) low = middle + 1;
      else high = middle;
    }
    return low - 1;
  }

  /** @param {number} time */
  at(time) {
    return this.values[this.#stepAt(time)] ?? 0;
  }

  /**
   * The mean and the highest value in each of so many equal columns.
   * @param {import("./run.js").Extent} times @param {number} columns
   */
  over({ low, high }, columns) {
    const [means, peaks] = [new Float64Array(columns), new Float64Array(columns)];
    const width = (high - low) / columns;
    let [step, time] = [this.#stepAt(low), low];
    for (let column = 0; column < columns; column++) {
      const end = column + 1 < columns ? low + (column + 1) * width : high;
      while (time < end) {
        const [value, change] = [this.values[step] ?? 0, this.times[step + 1] ?? Infinity];
        means[column] += (value * (Math.min(change, end) - time)) / width;
        peaks[column] = Math.max(peaks[column], value);
        if (change <= end) step++;
        time = Math.min(change, end);
      }
    }
    return { means, peaks };
  }
}
