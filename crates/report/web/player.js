// Ties a run's chart to the mouse, the keyboard and its tables.

import { Chart } from "./chart.js";
import { formatMoment } from "./clock.js";
import { describeCurves, describePainting } from "./details.js";
import { arrowKeys, clamp, find, onKeys, onPointer, onWidth, pointIn } from "./dom.js";
import { attemptsOf, lastAttempts, rowsOf } from "./entries.js";
import { byName, counted } from "./format.js";
import { Inspector } from "./inspector.js";
import { PAPER_WIDTH } from "./layout.js";
import { ALL_GROUPS, Load } from "./load.js";
import { pictureOf } from "./picture.js";
import { onPinch } from "./pinch.js";
import { Playhead } from "./playhead.js";
import { readRun } from "./run.js";
import { offerPicture } from "./save.js";
import { TaskTable } from "./tasks.js";
import { wholeView } from "./view.js";
import { WaitTable } from "./waits.js";

/** @typedef {import("./run.js").Run} Run */
/** Makes a change to the view, and has the chart follow. @typedef {(change: () => void) => void} ChangeView */

/** A task that is looked up is shown among at least so many rows. */
const ROWS_AROUND_TASK = 100;

/** @param {Element} section @param {import("./run.js").RunData} data */
export async function startPlayer(section, data) {
  const run = await readRun(data);
  const view = wholeView(run);
  const canvas = find(section, "canvas", HTMLCanvasElement);
  const [curves, caption] = [".curves", ".caption"].map((part) => find(section, part, HTMLElement));
  const chart = new Chart(canvas, run, view, () => {
    canvas.ariaBusy = String(chart.isStale);
    playhead.follow();
    inspector.outline();
    if (chart.isStale) return;
    curves.textContent = describeCurves(chart.painting);
    caption.textContent = describePainting(chart.painting);
  });
  const playhead = new Playhead(section, chart);
  const inspector = new Inspector(section, chart);
  onWidth(canvas, () => chart.fit(matchMedia("print").matches ? PAPER_WIDTH : undefined));
  addEventListener("beforeprint", () => chart.fit(PAPER_WIDTH));
  addEventListener("afterprint", () => chart.fit());
  const [heading, legend] = ["h2", ".legend"].map((part) => find(section, part, HTMLElement));
  offerPicture(caption, heading.textContent ?? "", () => pictureOf(chart, legend));

  /** @type {ChangeView} */
  const changeView = (change) => {
    change();
    canvas.ariaBusy = "true";
    chart.update();
    inspector.clear();
  };
  listenToKeys(section, { chart, playhead, inspector }, changeView);
  listenToPointer({ chart, inspector }, changeView);
  const listTasks = startTables(section, run, (task) => {
    changeView(() => showTask(run, view, task));
    inspector.pin(task);
    heading.scrollIntoView();
    canvas.focus({ preventScroll: true });
  });
  listTasks(chart.load);
  offerGroups(section, run, (group) => {
    changeView(() => (chart.load = new Load(run, group)));
    inspector.pin(undefined);
    listTasks(chart.load);
  });
}

/** @param {Run} run @param {import("./view.js").View} view @param {number} task Its last attempt. */
function showTask(run, { times, rows }, task) {
  const attempts = attemptsOf(run, task);
  const [from, to] = [run.entries.from[attempts[0]], run.entries.to[task]];
  times.centre(from, to, 3 * (to - from) || times.size);
  const held = attempts.flatMap((attempt) => [...rowsOf(run, attempt)]).sort((a, b) => a - b);
  const [first, end] = [held[0], held[held.length - 1] + 1];
  if (held.length > 0) rows.centre(first, end, Math.max(ROWS_AROUND_TASK, 1.1 * (end - first)));
}

/**
 * Gives what fills the tables with the tasks of a load.
 * @param {Element} section @param {Run} run @param {(task: number) => void} onChosen
 */
function startTables(section, run, onChosen) {
  const [tasks, parts] = [lastAttempts(run, true), find(section, ".tables", HTMLElement)];
  if (tasks.length === 0) {
    parts.remove();
    return () => {};
  }
  const { overview } = run;
  const horizon = overview && formatMoment(run, overview.horizon, Math.min(1, overview.horizon / 200));
  const cut = horizon
    ? `These two tables hold only the tasks that began before ${horizon}. All are in tasks.csv.`
    : "";
  const unmeasured = lastAttempts(run, false);
  const table = new TaskTable(find(parts, ".tasks", HTMLElement), run, onChosen);
  const waits = new WaitTable(find(parts, ".waits", HTMLElement), run);
  return (/** @type {Load} */ load) => {
    const chosen = tasks.filter((task) => load.has(task));
    const whose = load.group === ALL_GROUPS ? "" : ` of ${run.entries.groupNames[load.group]}`;
    const others = unmeasured.filter((task) => load.has(task)).length;
    const leftOut = `The tables leave out ${counted(others, "unmeasured task")}${whose} that the chart shows.`;
    find(parts, ".cut", HTMLElement).textContent = others > 0 ? `${cut} ${leftOut}`.trim() : cut;
    table.list(chosen);
    const noun = others > 0 ? "measured task" : "task";
    waits.list(chosen, noun, whose + (horizon ? ` that began before ${horizon}` : ""));
  };
}

/** @param {Element} section @param {Run} run @param {(group: number) => void} onChosen */
function offerGroups(section, { entries: { groupNames }, subject }, onChosen) {
  const label = find(section, ".filter", HTMLElement);
  if (groupNames.length < 2) return label.remove();
  const select = find(label, "select", HTMLSelectElement);
  label.prepend(`${subject.group} `);
  select.add(new Option("all", String(ALL_GROUPS)));
  for (const [group, name] of [...groupNames.entries()].sort((a, b) => byName(a[1], b[1])))
    select.add(new Option(name, String(group)));
  select.addEventListener("change", () => onChosen(Number(select.value)));
}

/**
 * The buttons stand for keys.
 * @param {Element} section @param {{chart: Chart, playhead: Playhead, inspector: Inspector}} parts
 * @param {ChangeView} changeView
 */
function listenToKeys(section, { chart, playhead, inspector }, changeView) {
  const { times, rows } = chart.view;
  const zoomTime = (/** @type {number} */ factor) => () =>
    changeView(() => times.zoom(factor, playhead.fraction ?? 0.5));
  /** @type {Record<string, () => void>} */
  const actions = {
    "+": zoomTime(2),
    "=": zoomTime(2),
    "-": zoomTime(1 / 2),
    "]": () => changeView(() => rows.zoom(2, 0.5)),
    "[": () => changeView(() => rows.zoom(1 / 2, 0.5)),
    0: () => changeView(() => [times, rows].forEach((zoom) => zoom.reset())),
    n: () => inspector.step(1),
    p: () => inspector.step(-1),
    Escape: () => inspector.pin(undefined),
    " ": () => playhead.toggle(),
    ...arrowKeys((right, down) =>
      changeView(() => {
        times.pan(right / 5);
        rows.pan(down / 5);
      }),
    ),
  };
  onKeys(chart.canvas, actions);
  for (const button of section.querySelectorAll("button[data-key]")) {
    button.addEventListener("click", actions[button.getAttribute("data-key") ?? ""]);
  }
}

/** @param {{chart: Chart, inspector: Inspector}} parts @param {ChangeView} changeView */
function listenToPointer({ chart, inspector }, changeView) {
  const { canvas, view } = chart;
  /** @param {import("./dom.js").Point} point */
  const sharesAt = ({ x, y }, { gantt } = chart.layout) => ({
    across: clamp((x - gantt.x) / gantt.width, 0, 1),
    down: clamp((y - gantt.y) / gantt.height, 0, 1),
  });
  /** @param {MouseEvent} event @param {number} factor */
  const zoomAtPointer = (event, factor) =>
    changeView(() => {
      const { across, down } = sharesAt(pointIn(canvas, event));
      if (event.shiftKey) view.rows.zoom(factor, down);
      else view.times.zoom(factor, across);
    });
  onPinch(canvas, (factor, before, after) =>
    changeView(() => {
      view.times.zoom(factor, sharesAt(before).across);
      view.times.pan(sharesAt(before).across - sharesAt(after).across);
    }),
  );
  onPointer(canvas, {
    hover: (point) => inspector.hover(point),
    leave: () => inspector.clear(),
    drag: ({ x, y }) =>
      changeView(() => {
        view.times.pan(-x / chart.layout.gantt.width);
        view.rows.pan(-y / chart.layout.gantt.height);
      }),
  });
  canvas.addEventListener("dblclick", (event) => zoomAtPointer(event, 4));
  canvas.addEventListener(
    "wheel",
    (event) => {
      // A plain wheel scrolls the page. Browsers report a pinch on a touchpad as a wheel with Ctrl.
      if (!(event.ctrlKey || event.metaKey || event.shiftKey)) return;
      event.preventDefault();
      zoomAtPointer(event, 2 ** (-clamp(event.deltaY || event.deltaX, -40, 40) / 60));
    },
    { passive: false },
  );
}
