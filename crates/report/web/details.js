// A run in words: one task, one band, one moment, and what is in view.

import { bandNames } from "./axes.js";
import { formatDuration, formatMoment, shownTime } from "./clock.js";
import {
  attemptsOf,
  countRows,
  groupOf,
  hasRun,
  nameRows,
  rowsOf,
  stateOf,
  submitOf,
  waitOf,
} from "./entries.js";
import { capitalised, counted, decimal, percent, rounded } from "./format.js";
import { ALL_GROUPS } from "./load.js";
import { meanComputing } from "./profile.js";
import { allRows, fillsRow, overviewAt } from "./run.js";

/** @typedef {import("./run.js").Run} Run */
/** @typedef {import("./load.js").Load} Load */
/** @typedef {import("./paint.js").Painting} Painting */

const MOST_NAMED_RUNS = 6;

/**
 * A time of an entry, with the digits that its length calls for.
 * @param {Run} run @param {number} entry @param {number} time
 */
export function formatTimeOf(run, entry, time) {
  const length = run.entries.to[entry] - run.entries.from[entry];
  return formatMoment(run, time, Math.max(Math.min(length / 200 || time / 200 || 1, 1), run.tick));
}

/** @param {Run} run @param {number} entry */
function describePlace(run, entry) {
  const { firstSpans, from, to, open, layers, cores: asked } = run.entries;
  const cores = run.spans.cores.subarray(firstSpans[entry], firstSpans[entry + 1]).reduce((a, b) => a + b);
  const list = rowsOf(run, entry).length > 1 ? `: ${nameRows(run, entry, MOST_NAMED_RUNS)}` : "";
  const what = asked[entry] === 0 ? "A flow to" : `${counted(cores, "core")} on`;
  const [since, until] = [from[entry], to[entry]].map((time) => formatTimeOf(run, entry, time));
  // What began before the run is known only from its start.
  const isCut = fillsRow(run, layers[entry]) && from[entry] <= run.range[0];
  return [
    `${what} ${countRows(run, entry)}${list}`,
    `From ${isCut ? "the start of the run" : since}${open[entry] ? ", and still when the run ends" : ` to ${until}`}`,
  ];
}

/** @param {Run} run @param {number} entry */
function describeWait(run, entry) {
  const { since, from, recordedWaits } = run.entries;
  const attempts = attemptsOf(run, entry);
  const [own, wait] = [from[entry] - since[entry], waitOf(run, attempts[attempts.length - 1])];
  const lines = [`Submitted at ${formatTimeOf(run, entry, submitOf(run, entry))}`];
  const recorded =
    recordedWaits[entry] >= 0 ? `, and ${formatDuration(recordedWaits[entry])} in the log` : "";
  if (wait >= 0)
    lines.push(`Waited ${formatDuration(wait)}${attempts.length > 1 ? " in all" : ""}${recorded}`);
  if (hasRun(run, entry) && (attempts.length > 1 || !(wait >= 0)))
    lines.push(`Attempt ${attempts.indexOf(entry) + 1}, after ${formatDuration(own)} in the queue`);
  return lines;
}

/** @param {Run} run @param {number} entry */
function describeEnding(run, entry) {
  const { from, to, again } = run.entries;
  const after = hasRun(run, entry) ? ` after ${formatDuration(to[entry] - from[entry])}` : "";
  const state = stateOf(run, entry);
  const ending = {
    killed: `Killed at its estimate${after}`,
    failed: `Failed${after || " without a run"}`,
    rejected: "Rejected: it fits nowhere",
    stuck: "Stuck: it still waited when the run ended",
    suspended: "Preempted, with its progress kept",
    preempted: `Preempted${after}, and its progress lost`,
  }[state];
  const lines = [ending ?? capitalised(state)];
  const last = attemptsOf(run, entry).at(-1) ?? entry;
  const when = hasRun(run, last) ? ` at ${formatTimeOf(run, last, to[last])}` : "";
  if (again[entry])
    lines.push(again[last] ? "Tried again later" : `In the end: ${stateOf(run, last)}${when}`);
  return lines;
}

/** @param {Run} run @param {number} entry */
export function describeEntry(run, entry) {
  const { entries, subject } = run;
  const remark = run.remarks[entries.remarks[entry]];
  const place = hasRun(run, entry) ? describePlace(run, entry) : [];
  if (fillsRow(run, entries.layers[entry])) return [remark, ...place];
  const [from, start, end, to] = [entries.from, entries.start, entries.end, entries.to].map(
    (it) => it[entry],
  );
  const phases = [start - from, end - start, to - end].flatMap((length, at) =>
    length > 0 ? [`${subject.phases[at]}: ${formatDuration(length)}`] : [],
  );
  const isTask = stateOf(run, entry) !== "";
  return [
    `${capitalised(subject.noun)} ${entries.labels[entry]}`,
    `${subject.group} ${groupOf(run, entry)}`,
    ...place,
    ...(remark ? [remark] : []),
    ...(isTask ? describeWait(run, entry) : []),
    ...(entries.cores[entry] === 0 ? [] : phases),
    ...(isTask ? describeEnding(run, entry) : []),
  ];
}

/** @param {Run} run @param {number} layer */
function activity(run, layer) {
  const [solid, light, reserved] = run.subject.activities;
  if (layer === run.outageLayer) return "down";
  if (layer === run.reservedLayer) return reserved;
  if (layer === run.lostLayer) return "on work later lost";
  return run.transferLayers[layer] === layer ? light : solid;
}

/** The shares of `capacity` by activity. @param {Run} run @param {number[]} cores By layer. @param {number} capacity */
function describeCores(run, cores, capacity) {
  /** @type {Map<string, number>} */
  const sums = new Map();
  cores.forEach((held, layer) =>
    sums.set(activity(run, layer), held + (sums.get(activity(run, layer)) ?? 0)),
  );
  const shares = [...sums]
    .filter(([, held]) => held > 0)
    .map(([name, held]) => `${percent(held / Math.max(1, capacity))} ${name}`);
  return `${counted(capacity, "core")}: ${shares.join(", ") || "none in use"}`;
}

/** Names the chosen user, if the averages and curves are theirs alone. @param {Load} load */
function whose({ run, group }) {
  return group === ALL_GROUPS || run.overview ? "" : `, for ${run.entries.groupNames[group]} alone`;
}

/** @param {Painting} painting @param {import("./paint.js").DrawnBand} band @param {number} x */
export function describeBand({ run, load, times, columns }, { box, first, last, capacity, layers }, x) {
  const column = Math.min(Math.floor(x - box.x), columns - 1);
  const time = formatMoment(run, times.at((column + 0.5) / columns), Math.min(times.size / columns, 3600));
  const cores = layers.map((means) => means[column]);
  return [
    bandNames(run, first, last)[0],
    `Around ${time}${whose(load)}`,
    describeCores(run, cores, capacity),
  ];
}

/** @param {Load} load @param {number} near @param {number} step The least difference in time to show. */
export function describeMoment(load, near, step) {
  const { run } = load;
  const time = shownTime(near, step);
  const cores = run.colours.map(() => 0);
  const overview = overviewAt(run, time);
  if (overview) {
    const bin = overview.averages.binAt(time);
    if (bin >= 0)
      overview.tracks.forEach(([, layer], track) => (cores[layer] += overview.averages.value(track, bin)));
  } else {
    const at = Math.min(time, run.range[1]);
    load.forEachUse({ low: at, high: time }, allRows(run), (row, layer, held, from, to) => {
      if (from <= time && time < to) cores[layer] += held * run.rows.weights[row];
    });
  }
  const waiting = counted(Math.round(load.queue.at(time)), run.subject.noun);
  return [
    `${overview ? "Around" : "At"} ${formatMoment(run, time, Math.min(step, 1))}${whose(load)}`,
    describeCores(run, cores, run.use.capacity),
    `${run.overview ? "about " : ""}${waiting} waiting`,
  ];
}

/**
 * The moment in a column of the curves, and its peak of the queue.
 * @param {Painting} painting @param {number} x From their left edge.
 */
export function describeColumn({ run, load, times, columns, queue }, x) {
  const [time, step] = [times.at(x / columns), times.size / columns];
  const peak = queue.peaks[Math.min(Math.floor(x), columns - 1)];
  const isHigher = !run.overview && peak > load.queue.at(shownTime(time, step));
  return [
    ...describeMoment(load, time, step),
    ...(isHigher ? [`Up to ${decimal(peak)} within these ${formatDuration(step)}`] : []),
  ];
}

/** The means and peaks of the curves. Empty if they are averages. @param {Painting} painting */
export function describeCurves({ run, load, times, columns, peakCores, queue }) {
  if (run.overview) return "";
  const capacity = Math.max(1, run.use.capacity);
  const [mean, peak] = [meanComputing(load, times), Math.max(...peakCores)].map((it) =>
    percent(it / capacity),
  );
  const waiting = rounded(queue.means.reduce((sum, mean) => sum + mean, 0) / columns);
  const noun = run.subject.noun + (waiting === "1" ? "" : "s");
  const longest = decimal(Math.max(...queue.peaks));
  return (
    `In view${whose(load)}: ${mean} of the cores ${run.subject.activities[0]} on average, and at most ${peak} ` +
    `in use; ${waiting} ${noun} waiting on average, and at most ${longest}.`
  );
}

/** How the chart was drawn. @param {Painting} painting */
export function describePainting({ run, load, bands, spans }) {
  const { overview, subject } = run;
  const things = `${subject.noun}s`;
  const sentences = [];
  if (bands.length > 0) sentences.push("Averaged: height within a row is the share of its cores.");
  else sentences.push(`${counted(new Set(spans.map(({ entry }) => entry)).size, "slice")} in view.`);
  if (overview) {
    sentences.push(
      overview.horizon > run.range[0]
        ? `The run is too large for the file, which holds single ${things} only before ` +
            `${formatMoment(run, overview.horizon, Math.min(1, overview.horizon / 200))}: zoom in there to see them.`
        : `The run has too many ${things} for the file to hold them singly.`,
    );
    const [cores, queue] = [overview.averages, overview.queue].map((it) => it && formatDuration(it.width));
    const queueSteps = queue ? `, and the whole queue over steps of ${queue}` : "";
    sentences.push(
      `Where it holds none, cores are averaged over steps of ${cores}${queueSteps}. Averages hide shorter peaks.`,
    );
    if (load.group !== ALL_GROUPS) sentences.push(`Averages are of every ${subject.group.toLowerCase()}.`);
  } else {
    if (bands.length > 0) sentences.push(`Zoom in on time or rows to see single ${things}.`);
    sentences.push("In the curves, the area is the mean of each pixel and the line its peak.");
  }
  if (!run.use.isUtilisation) sentences.push(subject.heldNote);
  if (run.entries.hasGpus) sentences.push("The chart counts cores. The GPUs in use have a plot further down.");
  return [...sentences, ...run.notes].join(" ");
}
