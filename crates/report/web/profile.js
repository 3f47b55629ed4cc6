// Averages over the pixel columns of a chart.

import { allRows, fillsRow, overviewAt } from "./run.js";

/** @typedef {import("./run.js").Run} Run */
/** @typedef {import("./load.js").Load} Load */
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
 * @param {Load} load @param {Extent} times @param {Extent} rows @param {number} rowsPerBand @param {number} columns
 * @param {Float64Array} [weights] By row.
 */
export function coresHeld(load, times, rows, rowsPerBand, columns, weights) {
  const { run } = load;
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
    load.forEachUse(times, rows, (row, layer, cores, from, to) =>
      profile.add(firstTrack(row) + layer, cores * (weights ? weights[row] : 1), from, to),
    );
  }
  return Array.from({ length: bandCount }, (_, band) =>
    run.colours.map((_, layer) => profile.means(band * layerCount + layer)),
  );
}

/**
 * The mean weighted cores that are in use in each column, by layer.
 * @param {Load} load @param {Extent} times @param {number} columns
 */
export function coresInUse(load, times, columns) {
  const { run } = load;
  const [layers] = coresHeld(
    load,
    times,
    allRows(run),
    Math.max(1, run.rows.count),
    columns,
    run.rows.weights,
  );
  layers.forEach((means, layer) => fillsRow(run, layer) && means.fill(0));
  return run.subject.sharesCores ? fitted(run, layers, run.use.capacity) : layers;
}

/** The mean weighted cores that compute. @param {Load} load @param {Extent} times */
export function meanComputing(load, times) {
  const { run } = load;
  const profile = new Profile(1, times, 1);
  load.forEachUse(times, allRows(run), (row, _, cores, from, to, computes) => {
    if (computes) profile.add(0, cores * run.rows.weights[row], from, to);
  });
  return profile.means(0)[0];
}

/**
 * The layers within a `capacity`, as `gantt/bands.rs` has them. More cores may be handed out than
 * there are, but not those of a row that is down or asleep.
 * @param {Run} run @param {Float64Array[]} layers @param {number} capacity
 */
export function fitted(run, layers, capacity) {
  const shown = layers.map((means) => means.slice());
  const [down, reserved] = [[shown[run.outageLayer]], [shown[run.reservedLayer]]];
  const used = shown.filter((_, layer) => !fillsRow(run, layer));
  const room = shown[0].map(() => capacity);
  for (const turn of run.subject.isReservedEmpty ? [down, reserved, used] : [down, used, reserved]) {
    totalOf(turn).forEach((wanted, column) => {
      if (wanted > room[column]) turn.forEach((means) => (means[column] *= room[column] / wanted));
      room[column] -= Math.min(wanted, room[column]);
    });
  }
  return shown;
}

/** @param {Float64Array[]} layers */
export function totalOf(layers) {
  return layers[0].map((_, column) => layers.reduce((sum, layer) => sum + layer[column], 0));
}
