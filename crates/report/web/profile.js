// Averages over the pixel columns of a chart.

import { allRows, forEachSpan, overviewAt } from "./run.js";

/** @typedef {import("./run.js").Run} Run */
/** @typedef {import("./run.js").Extent} Extent */

/** Adds up stretches of time in several tracks. Only their edges are recorded, so long ones cost no more. */
class Profile {
  /** @param {number} tracks @param {Extent} times @param {number} columns */
  constructor(tracks, times, columns) {
    this.columns = columns;
    this.low = times.low;
    this.scale = columns / (times.high - times.low);
    this.steps = new Float64Array(tracks * (columns + 2));
  }

  /** @param {number} track @param {number} amount @param {number} from @param {number} to */
  add(track, amount, from, to) {
    if (from >= to) return;
    this.#edge(track, amount, from);
    this.#edge(track, -amount, to);
  }

  /** @param {number} track @param {number} step @param {number} time */
  #edge(track, step, time) {
    const x = Math.min(Math.max((time - this.low) * this.scale, 0), this.columns);
    const column = Math.floor(x);
    const at = track * (this.columns + 2) + column;
    this.steps[at] += step * (column + 1 - x);
    this.steps[at + 1] += step * (x - column);
  }

  /** @param {number} track @param {import("./run.js").Averages} averages @param {number} source A track of those. */
  addAverages(track, averages, source) {
    for (let bin = 0; bin < averages.count; bin++) {
      this.add(track, averages.value(source, bin), averages.edge(bin), averages.edge(bin + 1));
    }
  }

  /** @param {number} track */
  means(track) {
    let sum = 0;
    const first = track * (this.columns + 2);
    // Edges that cancel leave a trace of rounding.
    return this.steps.slice(first, first + this.columns).map((step) => ((sum += step) > 1e-7 ? sum : 0));
  }
}

/**
 * The mean cores held in each column, by layer, for each band of `rowsPerBand` rows within `rows`.
 * Beyond the horizon, bands must be made of the overview's.
 * @param {Run} run @param {Extent} times @param {Extent} rows @param {number} rowsPerBand @param {number} columns
 */
export function coresHeld(run, times, rows, rowsPerBand, columns) {
  const layerCount = run.colours.length;
  const bandCount = Math.max(1, Math.ceil((rows.high - rows.low) / rowsPerBand));
  const profile = new Profile(bandCount * layerCount, times, columns);
  const firstTrack = (/** @type {number} */ row) => Math.floor((row - rows.low) / rowsPerBand) * layerCount;
  const overview = overviewAt(run, times.high);
  if (overview) {
    overview.tracks.forEach(([band, layer], source) => {
      const row = band * overview.rowsPerBand;
      if (row >= rows.low && row < rows.high)
        profile.addAverages(firstTrack(row) + layer, overview.averages, source);
    });
  } else {
    const { from, start, end, to, cores, layers } = run.spans;
    forEachSpan(run, times, rows, (span, row) => {
      const track = firstTrack(row);
      const transfer = track + run.transferLayers[layers[span]];
      profile.add(transfer, cores[span], from[span], start[span]);
      profile.add(track + layers[span], cores[span], start[span], end[span]);
      profile.add(transfer, cores[span], end[span], to[span]);
    });
  }
  return Array.from({ length: bandCount }, (_, band) =>
    run.colours.map((_, layer) => profile.means(band * layerCount + layer)),
  );
}

/**
 * The mean cores that tasks hold in each column, by layer.
 * @param {Run} run @param {Extent} times @param {number} columns
 */
export function coresInUse(run, times, columns) {
  const [layers] = coresHeld(run, times, allRows(run), Math.max(1, run.rows.count), columns);
  layers[run.outageLayer].fill(0);
  layers[run.reservedLayer].fill(0);
  return layers;
}

/** @param {Run} run @param {Extent} times @param {number} columns */
export function queueLengths({ queue, neverStarted }, times, columns) {
  const profile = new Profile(1, times, columns);
  if (queue) {
    profile.addAverages(0, queue, 0);
    profile.add(0, neverStarted, queue.end, Infinity);
  }
  return profile.means(0);
}

/** @param {Float64Array[]} layers */
export function totalOf(layers) {
  return layers[0].map((_, column) => layers.reduce((sum, layer) => sum + layer[column], 0));
}
