// Runs to look at, and plain ways to read their pages and their files.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { report, reportOfLog, settled } from "./browser.js";

/** The report of one of the program's starters. */
export function starter(name, ...options) {
  const scenario = readFileSync(new URL(`../../scenarios/${name}.toml`, import.meta.url), "utf8");
  return report("run", scenario, ...options);
}

/** The job of the log that holds most hosts. */
export const WIDE = "700";

/** 3,000 jobs of three users in 200 days on 100 hosts. For one minute, 120 more of them wait. */
export function logReport() {
  const jobs = Array.from({ length: 3000 }, (_, at) => {
    const hosts = String(at + 1) === WIDE ? 98 : 1 + ((at * 37) % 60);
    return [5760 * at + ((at * 131) % 4000), 600 + ((at * 7919) % 22000), hosts];
  });
  const late = 5760 * 3100;
  jobs.push([late, 60, 100], ...Array.from({ length: 120 }, () => [late + 1, 5, 1]), [late + 1e6, 60, 1]);
  const line = ([submit, run, hosts], at) =>
    [at + 1, submit, -1, run, hosts, -1, -1, hosts, run, -1, 1, 1 + (at % 3), 1, -1, -1, -1, -1, -1].join(
      " ",
    );
  const scenario = `
hosts = [{ count = 100 }]
scheduler.policy = "easy"
users = [{ name = "log", workload = { kind = "swf", file = "jobs.txt" } }]
`;
  return reportOfLog(scenario, `${jobs.map(line).join("\n")}\n`);
}

const UNITS = { d: 86400, h: 3600, min: 60, s: 1, ms: 1e-3 };

function partsOf(text) {
  const parts = [...text.matchAll(/([\d.]+) (d|h|min|s|ms)\b/g)];
  assert.ok(parts.length > 0, text);
  return parts;
}

/** The seconds of "2 h 05 min". */
export function seconds(text) {
  return partsOf(text).reduce((sum, [, count, unit]) => sum + count * UNITS[unit], 0);
}

/** The time that `text` shows is `value`, to within its last digit. */
export function assertTime(text, value) {
  const [, count, unit] = partsOf(text).at(-1);
  const step = UNITS[unit] / 10 ** (count.split(".")[1]?.length ?? 0);
  assert.ok(Math.abs(seconds(text) - value) < step, `${text} against ${value} s`);
}

export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** Of the rows of tasks.csv, how many wait at a time. */
export const waitingAt = (tasks, time) =>
  tasks.filter((it) => +it.submit <= time && time < +it.assign).length;

/** Moves the playhead to so many thousandths of the view, and gives what it tells. */
export async function scrub(page, position) {
  await page.getByRole("slider").fill(String(position));
  const text = await page.locator(".moment").textContent();
  return { text, when: text.match(/^At (.*?)(, for .*)?\. \d+ core/)[1] };
}

/** The first and the last time in view. */
export async function timesInView(page) {
  return [seconds((await scrub(page, 1000)).when), seconds((await scrub(page, 0)).when)].reverse();
}

/** Finds a task in the table, and has the chart show it. */
export async function lookUp(page, id) {
  await page.getByRole("searchbox").fill(id);
  await page.locator(".tasks tbody button").first().click();
  await settled(page);
}

/** The texts that the chart writes in answer to `act`, each with its place. */
export async function textsDrawn(page, act) {
  await page.locator(".player canvas").evaluate((canvas) => {
    const pen = canvas.getContext("2d");
    canvas.texts = new Map();
    pen.fillText = (text, x, y) => {
      canvas.texts.set(`${x} ${y}`, { text, x, y });
      CanvasRenderingContext2D.prototype.fillText.call(pen, text, x, y);
    };
  });
  await act();
  await page.evaluate(() => new Promise(requestAnimationFrame));
  await settled(page);
  return page.locator(".player canvas").evaluate((canvas) => [...canvas.texts.values()]);
}

/** Those of the whole run. */
export function textsOfWholeRun(page) {
  return textsDrawn(page, () => page.getByRole("button", { name: "Reset" }).click());
}

/** The colours of each row of pixels in a strip of the chart, as "r,g,b". */
export function coloursOf(page, x, width) {
  const read = (canvas, [x, width]) => {
    const { data } = canvas.getContext("2d").getImageData(x, 0, width, canvas.height);
    const colours = Array.from({ length: data.length / 4 }, (_, at) => data.slice(4 * at, 4 * at + 3).join());
    return Array.from({ length: canvas.height }, (_, y) => [
      ...new Set(colours.slice(y * width, (y + 1) * width)),
    ]);
  };
  return page.locator(".player canvas").evaluate(read, [x, width]);
}
