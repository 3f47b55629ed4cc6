// Pages made by the real binary, opened in headless Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const binary = process.env.MAKESPAN;
assert.ok(binary, "set MAKESPAN to the path of the makespan binary");
const executablePath = process.env.PATH.split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);
assert.ok(executablePath, "chromium is not on PATH");

const scratch = mkdtempSync(join(tmpdir(), "makespan-browser-"));
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/** Runs a command on a scenario given as text, and returns the path of its report. */
export function report(command, scenario, ...options) {
  return reportWith({ "scenario.toml": scenario }, command, "scenario.toml", ...options);
}

/** The same for a run of a scenario that reads `jobs.txt`. */
export function reportOfLog(scenario, log) {
  return reportWith({ "scenario.toml": scenario, "jobs.txt": log }, "run", "scenario.toml");
}

/** Runs a command in a new folder with these files, each a text under its name. */
export function reportWith(files, command, ...options) {
  const cwd = mkdtempSync(join(scratch, `${command}-`));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  execFileSync(binary, [command, ...options, "--out", "out"], { cwd, stdio: ["ignore", "ignore", "pipe"] });
  return join(cwd, "out", "report.html");
}

/** Lets `use` work with a page, and fails on any console message, error, dialog or request. */
export async function withPage(file, use) {
  const url = pathToFileURL(file).href;
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 }, offline: true });
  page.setDefaultTimeout(120_000);
  const problems = [];
  page.on("console", (message) => problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.stack));
  page.on("dialog", (dialog) => dialog.dismiss(problems.push(`dialog: ${dialog.message()}`)));
  page.on("request", (request) => {
    if (request.url() !== url && !request.url().startsWith("data:")) problems.push(request.url());
  });
  try {
    await page.goto(url);
    await settled(page);
    await use(page);
  } finally {
    await page.close();
    assert.deepEqual(problems, []);
  }
}

/** Waits until all is drawn. */
export async function settled(page) {
  await page.locator('[aria-busy="true"]').first().waitFor({ state: "detached" });
}

/** A digest of a canvas's pixels. */
export async function pixels(canvas) {
  await settled(canvas.page());
  return canvas.evaluate((element) =>
    [...element.toDataURL()].reduce((hash, letter) => (Math.imul(hash, 31) + letter.charCodeAt(0)) | 0, 0),
  );
}

async function scrollTo(element) {
  await element.scrollIntoViewIfNeeded();
  // Scrolling hides the tooltip, and is reported a frame late.
  await element.evaluate(() => new Promise(requestAnimationFrame));
}

export async function press(element, ...keys) {
  await scrollTo(element);
  for (const key of keys) await element.press(key);
  await settled(element.page());
}

/** Points at shares of an element's width and height. */
export async function pointAt(element, across, down) {
  await scrollTo(element);
  const { x, y, width, height } = await element.boundingBox();
  await element.page().mouse.move(x + across * width, y + down * height);
}

export async function drag(element, from, to) {
  await pointAt(element, ...from);
  await element.page().mouse.down();
  await pointAt(element, ...to);
  await element.page().mouse.up();
}

export function tooltip(page) {
  return page.locator(".tooltip div").allTextContents();
}
