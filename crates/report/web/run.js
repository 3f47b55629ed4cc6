// A run: its rows, its entries with their spans on the rows, and averages over time.

import { clamp } from "./dom.js";
import { unpackNumbers, unpackSums, unpackTexts } from "./unpack.js";

/**
 * @typedef {object} RunData
 * @property {Subject} subject
 * @property {[number, number]} range The first and the last time.
 * @property {number} origin The time in the CSV files of time 0.
 * @property {number | null} epoch Its Unix time, if the run has dates.
 * @property {UseData} use
 * @property {(string | null)[]} colours By layer. Null is for hatching.
 * @property {string[]} textColours By layer.
 * @property {number[]} transferLayers By layer: what is drawn before and after it in a span.
 * @property {number} lostLayer
 * @property {number} outageLayer
 * @property {number} reservedLayer
 * @property {number} preemptedLayer That of the mark at the end of a span that was preempted.
 * @property {string} remarks Packed texts, which the entries' `remarks` index.
 * @property {string | null} note
 * @property {{names: string, cores: string, lanes: string, note: string | null}} rows
 * @property {EntriesData} entries
 * @property {SpansData} spans
 * @property {OverviewData | null} overview
 */

/**
 * What the entries are: tasks or VMs. `gantt/subject.rs` describes the fields.
 * @typedef {Record<"noun" | "group" | "held" | "heldNote" | "queue", string>
 *   & Record<"phases" | "activities", string[]> & Record<"sharesCores" | "isReservedEmpty", boolean>} Subject
 */

/**
 * The curve of cores is a share of `capacity`. A row's core counts for its weight, in so many `parts`.
 * @typedef {{isUtilisation: boolean, capacity: number, weights: string | null, parts: number}} UseData
 */

/**
 * Packed columns of attempts, stays, outages and reservations, by their beginnings. Each waits from
 * `since` until `from`. An open one outlasts the run. An attempt follows the one that is `earlier`
 * by so many entries. From `states` on, and in `groups`, −1 stands for none.
 * @typedef {{ticksPerSecond: number, stateNames: string[]} & Record<"since" | "from" | "inputs" | "works"
 *   | "outputs" | "layers" | "groups" | "groupNames" | "labels" | "remarks" | "open" | "spanCounts"
 *   | "earlier" | "states" | "again" | "measured" | "cores" | "gpus" | "recordedWaits", string>} EntriesData
 */

/**
 * Packed columns of what each entry holds of each row. A span is drawn on pieces: ranges of its
 * row's cores.
 * @typedef {Record<"rows" | "cores" | "pieceCounts" | "pieceStarts" | "pieceSizes", string>} SpansData
 */

/**
 * Entries that begin at the horizon or later are known only by the averages. Each track is a band of
 * rows and a layer. After its last bin, the queue holds those that never started.
 * @typedef {{horizon: number, rowsPerBand: number, tracks: [number, number][], averages: AveragesData,
 *   queue: AveragesData | null, neverStarted: number}} OverviewData
 */

/**
 * Tracks of `count` bins, whose edges are multiples of `width` but for the ends of `range`.
 * @typedef {{range: [number, number], width: number, count: number, parts: number, changes: string}} AveragesData
 */

/** @typedef {Awaited<ReturnType<typeof readRun>>} Run */
/** @typedef {Awaited<ReturnType<typeof readAverages>>} Averages */
/** @typedef {{low: number, high: number}} Extent */

/** @param {AveragesData} data */
async function readAverages({ range, width, count, parts, changes }) {
  const sums = await unpackSums(changes);
  const first = Math.floor(range[0] / width);
  return {
    count,
    width,
    end: range[1],
    edge: (/** @type {number} */ bin) => clamp((first + bin) * width, range[0], range[1]),
    binAt: (/** @type {number} */ time) =>
      time >= range[0] && time < range[1] ? Math.floor(time / width) - first : -1,
    value: (/** @type {number} */ track, /** @type {number} */ bin) => sums[track * count + bin + 1] / parts,
  };
}

/** Numbers that were packed as differences. @param {string} packed */
async function readDifferences(packed) {
  return (await unpackSums(packed)).subarray(1);
}

/** @param {EntriesData} data */
async function readEntries(data) {
  const [since, from] = await Promise.all([data.since, data.from].map(readDifferences));
  const [start, end, to] = await Promise.all([data.inputs, data.works, data.outputs].map(unpackNumbers));
  const [earlier, recordedWaits] = await Promise.all([data.earlier, data.recordedWaits].map(unpackNumbers));
  const later = new Int32Array(from.length).fill(-1);
  for (let entry = 0; entry < from.length; entry++) {
    to[entry] += end[entry] += start[entry] += from[entry];
    earlier[entry] = earlier[entry] > 0 ? entry - earlier[entry] : -1;
    if (earlier[entry] >= 0) later[earlier[entry]] = entry;
  }
  for (const ticks of [since, from, start, end, to, recordedWaits]) {
    for (let entry = 0; entry < ticks.length; entry++) ticks[entry] /= data.ticksPerSecond;
  }
  const whole = async (/** @type {string} */ packed) => new Int32Array(await unpackNumbers(packed));
  const gpus = await whole(data.gpus);
  return {
    ...{ count: from.length, since, from, start, end, to, earlier, later, recordedWaits },
    layers: await whole(data.layers),
    groups: await whole(data.groups),
    groupNames: await unpackTexts(data.groupNames),
    labels: await unpackTexts(data.labels),
    remarks: await whole(data.remarks),
    open: await whole(data.open),
    firstSpans: new Int32Array(await unpackSums(data.spanCounts)),
    states: await whole(data.states),
    stateNames: data.stateNames,
    again: await whole(data.again),
    measured: await whole(data.measured),
    gpus,
    hasGpus: gpus.some((count) => count > 0),
    cores: await unpackNumbers(data.cores),
  };
}

/** @param {SpansData} data */
async function readSpans(data) {
  return {
    rows: new Int32Array(await readDifferences(data.rows)),
    cores: await unpackNumbers(data.cores),
    firstPieces: new Int32Array(await unpackSums(data.pieceCounts)),
    pieceStarts: await unpackNumbers(data.pieceStarts),
    pieceSizes: await unpackNumbers(data.pieceSizes),
  };
}

/** @param {RunData} data @param {Awaited<ReturnType<typeof readSpans>>} spans */
async function readRows({ rows, use }, spans) {
  const names = await unpackTexts(rows.names);
  // The most cores that each row has in use at once.
  const peaks = new Float64Array(names.length).fill(1);
  spans.rows.forEach((row, span) => {
    for (let piece = spans.firstPieces[span]; piece < spans.firstPieces[span + 1]; piece++)
      peaks[row] = Math.max(peaks[row], spans.pieceStarts[piece] + spans.pieceSizes[piece]);
  });
  const weights = use.weights
    ? (await unpackNumbers(use.weights)).map((parts) => parts / use.parts)
    : new Float64Array(names.length).fill(1);
  const [coresBefore, lanes] = [await unpackSums(rows.cores), await readDifferences(rows.lanes)];
  return { count: names.length, names, coresBefore, lanes, peaks, weights };
}

/** @param {RunData} data */
export async function readRun(data) {
  const spans = await readSpans(data.spans);
  const { overview } = data;
  return {
    ...data,
    rows: await readRows(data, spans),
    entries: await readEntries(data.entries),
    spans,
    remarks: await unpackTexts(data.remarks),
    tick: 1 / data.entries.ticksPerSecond,
    notes: [data.rows.note, data.note].filter((note) => note !== null),
    overview: overview && {
      ...overview,
      averages: await readAverages(overview.averages),
      queue: overview.queue && (await readAverages(overview.queue)),
    },
  };
}

/** The overview, if it is all that is known at `time`. @param {Run} run @param {number} time */
export function overviewAt({ overview }, time) {
  return overview && time >= overview.horizon ? overview : null;
}

/** @param {Run} run @param {number} row */
export function rowName(run, row) {
  return run.rows.names[row] || `row ${row + 1}`;
}

/** @param {Run} run @returns {Extent} */
export function allRows(run) {
  return { low: 0, high: run.rows.count };
}

/** Whether it is that of outages or of reservations. @param {Run} run @param {number} layer */
export function fillsRow(run, layer) {
  return layer === run.outageLayer || layer === run.reservedLayer;
}

/**
 * Visits the spans that touch these times and rows, by their beginnings.
 * @param {Run} run @param {Extent} times @param {Extent} rows
 * @param {(span: number, row: number, entry: number) => void} visit
 */
export function forEachSpan(run, { low, high }, rows, visit) {
  const { count, from, to, firstSpans } = run.entries;
  const [firstRow, endRow] = [Math.floor(rows.low), rows.high];
  for (let entry = 0; entry < count && from[entry] <= high; entry++) {
    if (to[entry] < low) continue;
    for (let span = firstSpans[entry]; span < firstSpans[entry + 1]; span++) {
      const row = run.spans.rows[span];
      if (row >= firstRow && row < endRow) visit(span, row, entry);
    }
  }
}
