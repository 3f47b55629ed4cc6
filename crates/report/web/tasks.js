// The table of a run's tasks: sorted, searched, and shown a page at a time.

import { formatDuration } from "./clock.js";
import { formatTimeOf } from "./details.js";
import { find, onWidth } from "./dom.js";
import { countRows, groupOf, hasRun, rowsOf, runTimeOf, stateOf, submitOf, waitOf } from "./entries.js";
import { byName, counted, decimal, decimalsFor } from "./format.js";
import { rowName } from "./run.js";
import { offerTable } from "./save.js";

/** @typedef {import("./run.js").Run} Run */
/**
 * @typedef {object} Column
 * @property {string} name
 * @property {(task: number) => string} text
 * @property {(task: number) => string} cell As in `tasks.csv`.
 * @property {(task: number) => number} [value] NaN for none. Without it, the column sorts by its text.
 */

const PAGE_ROWS = 12;
/** With fewer pixels, each row becomes a block. */
const TABLE_ROOM = 680;
/** A name of at most so many letters stays on one line. */
const SHORT_NAME = 10;

/** @param {Run} run @returns {Column[]} */
function columnsOf(run) {
  const { labels, cores, gpus, hasGpus, to, recordedWaits } = run.entries;
  const digits = decimalsFor(run.tick);
  /** @param {string} name @param {Column["text"]} text */
  const words = (name, text) => ({ name, text, cell: text });
  /**
   * @param {string} name @param {(task: number) => number} value
   * @param {(value: number, task: number) => string} format
   */
  const numbers = (name, value, format, shift = 0) => ({
    name,
    value,
    text: (/** @type {number} */ task) => (value(task) >= 0 ? format(value(task), task) : "–"),
    cell: (/** @type {number} */ task) =>
      value(task) >= 0 ? String(+(shift + value(task)).toFixed(digits)) : "",
  });
  const whole = (/** @type {number} */ count) => decimal(count);
  const moment = (/** @type {number} */ time, /** @type {number} */ task) => formatTimeOf(run, task, time);
  const recorded = (/** @type {number} */ task) => (recordedWaits[task] >= 0 ? recordedWaits[task] : NaN);
  return [
    words("task", (task) => labels[task]),
    words("user", (task) => groupOf(run, task)),
    numbers("cores", (task) => cores[task], whole),
    ...(hasGpus ? [numbers("GPUs", (task) => gpus[task], whole)] : []),
    {
      name: "hosts",
      text: (task) => countRows(run, task) || "–",
      cell: (task) => Array.from(rowsOf(run, task), (row) => rowName(run, row)).join(" "),
    },
    numbers("submit", (task) => submitOf(run, task), moment, run.origin),
    numbers("wait", (task) => waitOf(run, task), formatDuration),
    ...(recordedWaits.some((wait) => wait >= 0) ? [numbers("recorded wait", recorded, formatDuration)] : []),
    numbers("run time", (task) => runTimeOf(run, task), formatDuration),
    numbers("finish", (task) => (hasRun(run, task) ? to[task] : NaN), moment, run.origin),
    words("state", (task) => stateOf(run, task)),
  ];
}

/** What each task sorts by, at its entry. @param {Int32Array} tasks @param {Column} column @param {number} entries */
function sortKeys(tasks, { value, text }, entries) {
  const keys = new Float64Array(entries);
  if (value) {
    for (const task of tasks) keys[task] = value(task);
    return keys;
  }
  const texts = Array.from(tasks, text);
  // Most ids are numbers, and comparing those as names is slow.
  const areNumbers = texts.every((it) => /^\d{1,15}$/.test(it));
  const ranks = new Map(areNumbers ? [] : [...new Set(texts)].sort(byName).map((it, rank) => [it, rank]));
  tasks.forEach((task, at) => (keys[task] = ranks.get(texts[at]) ?? Number(texts[at])));
  return keys;
}

/**
 * Those that have every word in their id, user, hosts, state or remark. Ids that are a word come first.
 * A word that is a user's or a host's whole name means only that one.
 * @param {Run} run @param {Int32Array} tasks @param {string} query
 */
function search(run, tasks, query) {
  const { entries, rows, remarks } = run;
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return tasks;
  const found = words.reduce((found, word) => {
    const has = (/** @type {string} */ text) => text.toLowerCase().includes(word);
    const is = (/** @type {string} */ name) => name.toLowerCase() === word;
    const matches = entries.groupNames.some(is) || rows.names.some(is) ? is : has;
    const lists = [entries.groupNames, rows.names, entries.stateNames, remarks];
    const [users, hosts, states, notes] = lists.map((names) => names.map(matches));
    const hasHost = hosts.includes(true);
    return found.filter(
      (task) =>
        matches(entries.labels[task]) ||
        users[entries.groups[task]] ||
        states[entries.states[task]] ||
        notes[entries.remarks[task]] ||
        (hasHost && rowsOf(run, task).some((row) => hosts[row])),
    );
  }, tasks);
  const isNamed = (/** @type {number} */ task) => words.includes(entries.labels[task].toLowerCase());
  const [named, others] = [found.filter(isNamed), found.filter((task) => !isNamed(task))];
  found.set(named);
  found.set(others, named.length);
  return found;
}

/** A time whose lines break only after a unit or a day. @param {string} time */
function unbrokenParts(time) {
  const spans = time
    .split(/ (?=\d)/)
    .map((textContent) => Object.assign(document.createElement("span"), { textContent }));
  return spans.flatMap((span) => [" ", span]).slice(1);
}

export class TaskTable {
  /** @type {Int32Array} */
  #tasks = new Int32Array();
  /** Those in the order of the sort. */
  #sorted = this.#tasks;
  /** And what the search leaves of them. */
  #found = this.#tasks;
  #first = 0;
  /** @type {{column: Column, direction: number} | undefined} */
  #order;

  /** @param {Element} part @param {Run} run @param {(task: number) => void} onChosen */
  constructor(part, run, onChosen) {
    this.run = run;
    this.onChosen = onChosen;
    this.columns = columnsOf(run);
    this.query = find(part, "input", HTMLInputElement);
    this.body = find(part, "tbody", HTMLTableSectionElement);
    this.count = find(part, "[role=status]", HTMLElement);
    this.back = find(part, ".back", HTMLButtonElement);
    this.forward = find(part, ".forward", HTMLButtonElement);
    this.headings = this.columns.map((column) => this.#heading(column));
    find(part, "thead tr", HTMLElement).append(...this.headings);
    this.query.addEventListener("input", () => this.#search());
    this.back.addEventListener("click", () => this.#show(this.#first - PAGE_ROWS));
    this.forward.addEventListener("click", () => this.#show(this.#first + PAGE_ROWS));
    const holder = find(part, ".table", HTMLElement);
    onWidth(part, () => holder.classList.toggle("stacked", part.clientWidth < TABLE_ROOM));
    offerTable(find(part, ".pager", HTMLElement), "tasks found", () => [
      this.columns.map(({ name }) => name.replace(" ", "_").toLowerCase()),
      ...Array.from(this.#found, (task) => this.columns.map(({ cell }) => cell(task))),
    ]);
  }

  /** @param {Int32Array} tasks Their last attempts. */
  list(tasks) {
    this.#tasks = tasks;
    this.#sort();
  }

  /** @param {Column} column */
  #heading(column) {
    const heading = Object.assign(document.createElement("th"), { className: column.value ? "number" : "" });
    const button = Object.assign(document.createElement("button"), { textContent: column.name });
    button.addEventListener("click", () => {
      // Of numbers, the greatest are of most interest.
      const first = column.value ? -1 : 1;
      this.#order = { column, direction: this.#order?.column === column ? -this.#order.direction : first };
      for (const other of this.headings) other.ariaSort = null;
      heading.ariaSort = this.#order.direction > 0 ? "ascending" : "descending";
      this.#sort();
    });
    heading.append(button);
    return heading;
  }

  #sort() {
    this.#sorted = this.#tasks;
    if (this.#order) {
      const { column, direction } = this.#order;
      const keys = sortKeys(this.#tasks, column, this.run.entries.count).map((key) =>
        Number.isNaN(key) ? Number.MAX_VALUE : direction * key,
      );
      this.#sorted = this.#tasks.toSorted((a, b) => keys[a] - keys[b]);
    }
    this.#search();
  }

  #search() {
    this.#found = search(this.run, this.#sorted, this.query.value);
    this.#show(0);
  }

  /** @param {number} first */
  #show(first) {
    const { length } = this.#found;
    const shown = this.#found.subarray(first, first + PAGE_ROWS);
    this.#first = first;
    this.body.replaceChildren(...Array.from(shown, (task) => this.#row(task)));
    this.back.disabled = first === 0;
    this.forward.disabled = first + PAGE_ROWS >= length;
    const range = `${decimal(first + 1)}–${decimal(first + shown.length)}`;
    this.count.textContent = length > 0 ? `${range} of ${counted(length, "task")}` : "No task matches";
  }

  /** @param {number} task */
  #row(task) {
    const row = document.createElement("tr");
    for (const { name, text, value } of this.columns) {
      const cell = Object.assign(row.insertCell(), { className: value ? "number" : "" });
      cell.append(...(value ? unbrokenParts(text(task)) : [text(task)]));
      cell.classList.toggle("short", !value && text(task).length <= SHORT_NAME);
      cell.dataset.heading = name;
    }
    const button = Object.assign(document.createElement("button"), { textContent: row.cells[0].textContent });
    button.title = "Show in the chart";
    row.cells[0].replaceChildren(button);
    row.addEventListener("click", () => this.onChosen(task));
    return row;
  }
}
