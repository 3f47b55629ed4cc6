// What a study's page shows and saves, and the files beside it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pointAt, tooltip } from "./browser.js";

/** The bytes of a file beside a report. */
export function beside(report, name) {
  return readFileSync(join(dirname(report), name));
}

/** The cells of each row of CSV. */
export function parseCsv(text) {
  const rows = [[]];
  for (const [, quoted, bare, end] of text.matchAll(/(?:"((?:[^"]|"")*)"|([^,\n]*))([,\n])/g)) {
    rows.at(-1).push(quoted?.replaceAll('""', '"') ?? bare);
    if (end === "\n") rows.push([]);
  }
  return rows.slice(0, -1);
}

function keyed([header, ...rows]) {
  return rows.map((row) => Object.fromEntries(row.map((cell, column) => [header[column], cell])));
}

/** The rows of a CSV file beside a report, each by its headings. */
export function sheet(report, name) {
  return keyed(parseCsv(beside(report, name).toString()));
}

/** The cells of each row of a table, the header first. */
export function cellsOf(table) {
  return table.evaluate(({ rows }) => [...rows].map(({ cells }) => [...cells].map((it) => it.textContent)));
}

/** The rows of the page's first table, each by its headings. */
export async function firstTable(page) {
  return keyed(await cellsOf(page.locator("table").first()));
}

/** Presses a button, and gives the file that it saves. */
export async function saved(button) {
  const [download] = await Promise.all([button.page().waitForEvent("download"), button.click()]);
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}

/** The lines of the tooltip of a point in a figure. */
export async function tipOf(point) {
  await pointAt(point, 0.5, 0.5);
  return tooltip(point.page());
}

/** The value in the line that begins with `label` and a colon. */
export function told(lines, label) {
  const line = lines.find((text) => text.startsWith(`${label}: `));
  assert.ok(line, `no "${label}" in ${lines.join(" | ")}`);
  return line.slice(label.length + 2);
}

/** The number that `text` begins with is `value`, rounded to so many digits. */
export function assertShows(text, value, digits = 6) {
  const shown = parseFloat(text.replaceAll(",", "").replace("−", "-"));
  assert.equal(shown, Number(Number(value).toPrecision(digits)), `${text} against ${value}`);
}
