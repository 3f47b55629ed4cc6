// The distribution of waits, as a table with bars.

import { SvgBrush } from "./brush.js";
import { DAY, HOUR, MINUTE, formatDuration } from "./clock.js";
import { SOFT_INK, find } from "./dom.js";
import { waitOf } from "./entries.js";
import { counted, decimal, percent } from "./format.js";
import { offerPicture, offerTable } from "./save.js";

/**
 * The waits above `low` and up to `high`.
 * @typedef {{low: number, high: number, count: number, upTo: number}} WaitClass
 */

const MOST_CLASSES = 10;
const BAR_COLOUR = "#0072b2";
/** The limits of classes, each with its name. */
const WAIT_LIMITS = [
  { unit: 1e-6, name: "µs", counts: [1, 3, 10, 30, 100, 300] },
  { unit: 1e-3, name: "ms", counts: [1, 3, 10, 30, 100, 300] },
  { unit: 1, name: "s", counts: [1, 2, 5, 10, 30] },
  { unit: MINUTE, name: "min", counts: [1, 2, 5, 10, 30] },
  { unit: HOUR, name: "h", counts: [1, 2, 6, 12] },
  { unit: DAY, name: "d", counts: [1, 2, 7, 30, 100, 365] },
].flatMap(({ unit, name, counts }) =>
  counts.map((count) => ({ limit: count * unit, name: `${count} ${name}` })),
);

/** No wait, and the classes up to the longest. @param {Float64Array} waits Sorted. @returns {WaitClass[]} */
function classesOf(waits) {
  const [shortest, longest] = [waits.find((wait) => wait > 0) ?? Infinity, waits[waits.length - 1]];
  const limits = [...WAIT_LIMITS.map(({ limit }) => limit), Infinity];
  const needed = limits.filter((limit, at) => limit >= shortest && longest > (limits[at - 1] ?? 0));
  let upTo = 0;
  return [0, ...needed.slice(-MOST_CLASSES)].map((high, at, highs) => {
    const before = upTo;
    while (waits[upTo] <= high) upTo++;
    return { low: highs[at - 1] ?? 0, high, count: upTo - before, upTo };
  });
}

/** @param {WaitClass} waits */
function nameClass({ low, high }) {
  const [from, to] = [low, high].map((edge) => WAIT_LIMITS.find(({ limit }) => limit === edge)?.name);
  if (high === 0) return "none";
  if (!to) return from ? `over ${from}` : "any";
  return from ? `${from} to ${to}` : `up to ${to}`;
}

/** The classes as a chart of bars. @param {WaitClass[]} classes @param {string} whose */
function waitsPicture(classes, whose) {
  const [brush, pitch, left, reach] = [new SvgBrush(), 22, 130, 480];
  const most = Math.max(...classes.map(({ count }) => count));
  brush.text(document.title, { x: 0, y: -2 * pitch }, { align: "left", isBold: true });
  brush.text(`Tasks${whose}, by their wait`, { x: 0, y: -1.2 * pitch }, { align: "left", colour: SOFT_INK });
  classes.forEach((waits, at) => {
    const [y, width] = [at * pitch, (reach * waits.count) / most];
    brush.text(nameClass(waits), { x: left - 8, y }, { align: "right" });
    brush.rect(BAR_COLOUR, left, y - 7, width, 14);
    brush.text(decimal(waits.count), { x: left + width + 6, y }, { align: "left" });
  });
  return brush.picture({
    x: -14,
    y: -3 * pitch,
    width: left + reach + 100,
    height: (classes.length + 3) * pitch,
  });
}

export class WaitTable {
  /** @type {WaitClass[]} */
  #classes = [];
  #whose = "";

  /** @param {Element} part @param {import("./run.js").Run} run */
  constructor(part, run) {
    this.run = run;
    this.summary = find(part, "p", HTMLElement);
    this.body = find(part, "tbody", HTMLTableSectionElement);
    const table = find(part, ".table", HTMLElement);
    offerPicture(table, "distribution of waits", () => waitsPicture(this.#classes, this.#whose));
    offerTable(table, "distribution of waits", () => [
      ["above", "up_to", "tasks"],
      ...this.#classes.map(({ low, high, count }) => [high > 0 ? low : "", high, count].map(String)),
    ]);
  }

  /**
   * @param {Int32Array} tasks Their last attempts.
   * @param {string} noun What one is called. @param {string} whose Words that follow that.
   */
  list(tasks, noun, whose) {
    const waits = new Float64Array(tasks).map((task) => waitOf(this.run, task)).filter((wait) => wait >= 0);
    const { length } = waits.sort();
    const quantile = (/** @type {number} */ share) =>
      formatDuration(waits[Math.ceil((share * length) / 100) - 1]);
    const mean = waits.reduce((sum, wait) => sum + wait, 0) / length;
    this.summary.textContent =
      length === 0
        ? `No ${noun}${whose} ran to an end.`
        : `${counted(length, noun)}${whose} ran to an end. The mean wait is ${formatDuration(mean)}, the median ` +
          `${quantile(50)} and the longest ${quantile(100)}; 95% wait at most ${quantile(95)}.`;
    this.#whose = whose;
    this.#classes = length === 0 ? [] : classesOf(waits);
    const most = Math.max(...this.#classes.map(({ count }) => count));
    this.body.replaceChildren(
      ...this.#classes.map((waits) => {
        const row = document.createElement("tr");
        row.insertCell().textContent = nameClass(waits);
        for (const textContent of [decimal(waits.count), percent(waits.upTo / length)])
          Object.assign(row.insertCell(), { textContent, className: "number" });
        const bar = row.insertCell().appendChild(document.createElement("div"));
        Object.assign(bar, { className: "bar" }).style.width = `${(100 * waits.count) / most}%`;
        return row;
      }),
    );
  }
}
