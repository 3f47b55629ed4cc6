// A run: its rows, the spans on them, and averages over time.

import { clamp } from "./dom.js";
import { unpackNumbers, unpackSums, unpackTexts } from "./unpack.js";

/**
 * @typedef {object} RunData
 * @property {Subject} subject
 * @property {[number, number]} range The first and the last time.
 * @property {number} capacity The cores of all lanes, shown or not.
 * @property {(string | null)[]} colours By layer. Null is for hatching.
 * @property {string[]} textColours By layer.
 * @property {number[]} transferLayers By layer: what is drawn before and after it in a span.
 * @property {number} lostLayer
 * @property {number} outageLayer
 * @property {number} reservedLayer
 * @property {number} preemptedLayer That of the mark at the end of a span that was preempted.
 * @property {string} remarks Packed texts, which the spans' `remarks` index.
 * @property {AveragesData | null} queue
 * @property {number} neverStarted The length of the queue after its last change.
 * @property {string | null} note
 * @property {{names: string, cores: string, spanCounts: string, note: string | null}} rows
 * @property {SpansData} spans
 * @property {OverviewData | null} overview
 */

/**
 * The words for what the spans are: tasks or VMs. `gantt/subject.rs` describes them.
 * @typedef {Record<"noun" | "group" | "held" | "queue", string> & Record<"phases" | "activities", string[]>} Subject
 */

/**
 * Packed columns, by row and then by time. A span begins a gap after the end of the one before it
 * in its row, and is drawn on pieces: ranges of its row's cores.
 * @typedef {{ticksPerSecond: number} & Record<"gaps" | "inputs" | "works" | "outputs" | "cores" | "layers"
 *   | "groups" | "groupNames" | "labels" | "remarks" | "preempted" | "pieceCounts" | "pieceStarts"
 *   | "pieceSizes", string>} SpansData
 */

/**
 * Spans that begin at the horizon or later are known only by the averages. Each track is a band of
 * rows and a layer.
 * @typedef {{horizon: number, rowsPerBand: number, tracks: [number, number][], averages: AveragesData}} OverviewData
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
    end: range[1],
    edge: (/** @type {number} */ bin) => clamp((first + bin) * width, range[0], range[1]),
    binAt: (/** @type {number} */ time) =>
      time >= range[0] && time < range[1] ? Math.floor(time / width) - first : -1,
    value: (/** @type {number} */ track, /** @type {number} */ bin) => sums[track * count + bin + 1] / parts,
  };
}

/** @param {SpansData} data @param {Float64Array} firstSpans By row. */
async function readSpans(data, firstSpans) {
  const columns = [data.gaps, data.inputs, data.works, data.outputs, data.cores, data.layers, data.groups];
  const [from, start, end, to, cores, layers, groups] = await Promise.all(columns.map(unpackNumbers));
  for (let row = 0; row + 1 < firstSpans.length; row++) {
    let ticks = 0;
    for (let span = firstSpans[row]; span < firstSpans[row + 1]; span++) {
      from[span] = (ticks += from[span]) / data.ticksPerSecond;
      start[span] = (ticks += start[span]) / data.ticksPerSecond;
      end[span] = (ticks += end[span]) / data.ticksPerSecond;
      to[span] = (ticks += to[span]) / data.ticksPerSecond;
    }
  }
  const [labels, groupNames] = await Promise.all([data.labels, data.groupNames].map(unpackTexts));
  const [pieceStarts, pieceSizes] = await Promise.all([data.pieceStarts, data.pieceSizes].map(unpackNumbers));
  const [remarks, preempted] = await Promise.all([data.remarks, data.preempted].map(unpackNumbers));
  const firstPieces = await unpackSums(data.pieceCounts);
  return {
    from,
    start,
    end,
    to,
    cores,
    layers,
    groups,
    labels,
    groupNames,
    remarks,
    preempted,
    firstPieces,
    pieceStarts,
    pieceSizes,
  };
}

/** @param {RunData} data */
export async function readRun(data) {
  const names = await unpackTexts(data.rows.names);
  const [coresBefore, firstSpans] = await Promise.all(
    [data.rows.cores, data.rows.spanCounts].map(unpackSums),
  );
  const spans = await readSpans(data.spans, firstSpans);
  // The most cores that each row has in use at once.
  const peaks = Float64Array.from(names, (_, row) => {
    let peak = 1;
    for (
      let piece = spans.firstPieces[firstSpans[row]];
      piece < spans.firstPieces[firstSpans[row + 1]];
      piece++
    ) {
      peak = Math.max(peak, spans.pieceStarts[piece] + spans.pieceSizes[piece]);
    }
    return peak;
  });
  const { overview, queue } = data;
  return {
    ...data,
    rows: { count: names.length, names, coresBefore, firstSpans, peaks },
    spans,
    remarks: await unpackTexts(data.remarks),
    tick: 1 / data.spans.ticksPerSecond,
    notes: [data.rows.note, data.note].filter((note) => note !== null),
    overview: overview && { ...overview, averages: await readAverages(overview.averages) },
    queue: queue && (await readAverages(queue)),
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

/**
 * Visits the spans that touch these times and rows.
 * @param {Run} run @param {Extent} times @param {Extent} rows @param {(span: number, row: number) => void} visit
 */
export function forEachSpan(run, { low, high }, rows, visit) {
  const { from, to } = run.spans;
  const { firstSpans, count } = run.rows;
  for (let row = Math.floor(rows.low); row < Math.min(rows.high, count); row++) {
    for (let span = firstSpans[row]; span < firstSpans[row + 1] && from[span] <= high; span++) {
      if (to[span] >= low) visit(span, row);
    }
  }
}
