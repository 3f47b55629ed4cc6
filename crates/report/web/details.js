// A run in words: one task, one band, one moment, and how the chart was drawn.

import { counted, formatTime, percent } from "./format.js";
import { allRows, forEachSpan, overviewAt, rowName } from "./run.js";

/** @typedef {import("./run.js").Run} Run */
/** @typedef {import("./paint.js").Painting} Painting */

/** @param {Run} run @param {import("./paint.js").DrawnSpan} drawn */
export function describeSpan(run, { span, row }) {
  const { spans, subject } = run;
  const [from, start, end, to] = [spans.from, spans.start, spans.end, spans.to].map((times) => times[span]);
  const step = Math.max((to - from) / 1000, run.tick);
  const when = `From ${formatTime(from, step)} to ${formatTime(to, step)}`;
  const where = `${counted(spans.cores[span], "core")} on ${rowName(run, row)}`;
  if (spans.layers[span] === run.outageLayer) return ["Outage", where, when];
  const remark = run.remarks[spans.remarks[span]];
  if (spans.layers[span] === run.reservedLayer) return [remark, where, when];
  const name = `${subject.noun[0].toUpperCase()}${subject.noun.slice(1)} ${spans.labels[span]}`;
  const head = [name, `${subject.group} ${spans.groupNames[spans.groups[span]]}`, where, when];
  if (remark) head.push(remark);
  if (spans.layers[span] === run.lostLayer) {
    const fate = spans.preempted[span] ? "Preempted, and its progress lost," : "Lost or killed";
    return [...head, `${fate} after ${formatTime(to - from)}`];
  }
  const lengths = [start - from, end - start, to - end];
  return [
    ...head,
    ...lengths.flatMap((length, at) => (length > 0 ? [`${subject.phases[at]}: ${formatTime(length)}`] : [])),
    ...(spans.preempted[span] ? ["Then preempted, with its progress kept"] : []),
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
  return `${counted(capacity, "core")}: ${shares.join(", ") || "idle"}`;
}

/** @param {Painting} painting @param {import("./paint.js").DrawnBand} band @param {number} x */
export function describeBand({ run, times, columns }, { box, name, capacity, layers }, x) {
  const column = Math.min(Math.floor(x - box.x), columns - 1);
  const time = formatTime(times.at((column + 0.5) / columns), times.size / columns);
  return [
    name,
    `Around ${time}`,
    describeCores(
      run,
      layers.map((means) => means[column]),
      capacity,
    ),
  ];
}

/** @param {Run} run @param {number} time */
function waitingAt({ queue, neverStarted }, time) {
  if (!queue) return 0;
  const bin = queue.binAt(time);
  if (bin >= 0) return queue.value(0, bin);
  return time >= queue.end ? neverStarted : 0;
}

/** @param {Run} run @param {number} time @param {number} step The least difference in time to show. */
export function describeMoment(run, time, step) {
  const cores = run.colours.map(() => 0);
  const overview = overviewAt(run, time);
  if (overview) {
    const bin = overview.averages.binAt(time);
    if (bin >= 0)
      overview.tracks.forEach(([, layer], track) => (cores[layer] += overview.averages.value(track, bin)));
  } else {
    const { start, end, to, layers } = run.spans;
    forEachSpan(run, { low: time, high: time }, allRows(run), (span) => {
      const layer = time >= start[span] && time < end[span] ? layers[span] : run.transferLayers[layers[span]];
      if (time < to[span]) cores[layer] += run.spans.cores[span];
    });
  }
  const waiting = waitingAt(run, time);
  return [
    `${overview ? "Around" : "At"} ${formatTime(time, step)}`,
    describeCores(run, cores, run.capacity),
    `${Number.isInteger(waiting) ? "" : "about "}${counted(Math.round(waiting), run.subject.noun)} waiting`,
  ];
}

/** @param {Painting} painting */
export function describePainting({ run, times, bands, spans }) {
  const overview = overviewAt(run, times.high);
  const things = `${run.subject.noun}s`;
  const sentences = [];
  if (bands.length > 0) sentences.push("Averaged: height within a row is the share of its cores.");
  else sentences.push(`${counted(new Set(spans.map(({ span }) => span)).size, "slice")} in view.`);
  if (overview && overview.horizon > run.range[0]) {
    sentences.push(
      `The file holds single ${things} only before ${formatTime(overview.horizon)}: zoom in there to see them.`,
    );
  } else if (overview) {
    sentences.push(`The run has too many ${things} for the file to hold them singly.`);
  } else if (bands.length > 0) {
    sentences.push(`Zoom in on time or rows to see single ${things}.`);
  }
  return [...sentences, ...run.notes].join(" ");
}
