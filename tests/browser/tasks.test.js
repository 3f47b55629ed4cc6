// Single tasks, their table and their waits, against tasks.csv.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { pointAt, report, reportWith, tooltip, withPage } from "./browser.js";
import { cellsOf, parseCsv, saved, sheet } from "./results.js";
import { WIDE, assertTime, logReport, lookUp, seconds, starter, sum, textsDrawn } from "./runs.js";

const file = logReport();
const tasks = sheet(file, "tasks.csv");
const column = async (page, at) =>
  (await cellsOf(page.locator(".tasks table"))).slice(1).map((row) => row[at]);

// Tasks are preempted, killed and rejected, long after time 0.
const FATES = `
hosts = [{ name = "g", count = 2 }]
scheduler.policy = "srtf"
users = [{ name = "=ada", start = 1700000000, workload = { kind = "tasks", overrun = "kill", tasks = [
  { id = "wide", duration = 100, cores = 2, nodes = 2 },
  { id = "short", duration = 10, submit = 20 },
  { id = "hopeful", duration = 50, estimate = 5, submit = 200 },
  { id = "huge", duration = 1, cores = 64, submit = 5 },
] } }]
`;

// The only VM is gone before the second task comes.
const GONE = `
hosts = [{}]
vms = [{ lifetime = 10 }]
users = [{ workload = { kind = "tasks", tasks = [{ duration = 5 }, { duration = 5, submit = 20 }] } }]
`;

function stalled() {
  const cwd = dirname(file);
  writeFileSync(join(cwd, "gone.toml"), GONE);
  assert.equal(spawnSync(process.env.MAKESPAN, ["run", "gone.toml", "--out", "gone"], { cwd }).status, 1);
  return join(cwd, "gone", "report.html");
}

function replayed() {
  const trace = join(dirname(file), "run.trace");
  reportWith({ "s.toml": FATES }, "run", "s.toml", "--trace", trace);
  return reportWith({}, "replay", trace);
}

for (const [kind, make, states] of [
  ["a log", () => file, ["done"]],
  ["failures", () => starter("failures", "--set", "failures.retries=1"), ["done", "failed"]],
  ["preemptions", () => report("run", FATES), ["done", "killed", "rejected"]],
  ["a VM that is gone", stalled, ["done", "stuck"]],
  ["a replay", replayed, ["done", "killed", "rejected"]],
]) {
  test(`the table of ${kind} holds the rows of tasks.csv`, () => {
    const made = make();
    return withPage(made, async (page) => {
      const { bytes } = await saved(page.getByRole("button", { name: "Save tasks found as CSV" }));
      const [header, ...rows] = parseCsv(new TextDecoder().decode(bytes));
      const expected = new Map(sheet(made, "tasks.csv").map((it) => [it.task, it]));
      assert.deepEqual(rows.map(([id]) => id).sort(), [...expected.keys()].sort());
      assert.deepEqual([...new Set(rows.map((row) => row.at(-1)))].sort(), states);
      for (const row of rows) {
        for (const name of ["user", "cores", "hosts", "submit", "wait", "finish", "state"]) {
          const [shown, wanted] = [row[header.indexOf(name)], expected.get(row[0])[name]];
          const isNear = shown !== "" && wanted !== "" && Math.abs(shown - wanted) < 1e-4;
          assert.ok(shown === wanted || isNear, `${name} of ${row[0]}: ${shown} against ${wanted}`);
        }
      }
    });
  });
}

test("the table sorts, searches and turns its pages", () =>
  withPage(file, async (page) => {
    const waits = tasks.map((it) => +it.wait).sort((a, b) => b - a);
    const heading = (name) => page.locator(".tasks thead").getByRole("button", { name });
    await heading("wait").click();
    await page.getByRole("button", { name: "Next" }).click();
    (await column(page, 5)).forEach((text, at) => assertTime(text, waits[12 + at]));
    await heading("task").click();
    await heading("task").click();
    assert.deepEqual((await column(page, 0)).slice(0, 2), [String(tasks.length), String(tasks.length - 1)]);
    await page.getByRole("searchbox").fill("70");
    assert.equal((await column(page, 0))[0], "70");
    await page.getByRole("searchbox").fill("LOG/3 host-99");
    const found = tasks.filter((it) => it.user === "log/3" && it.hosts.split(" ").includes("host-99"));
    assert.equal(await page.locator(".pager span").textContent(), `1–12 of ${found.length} tasks`);
    await page.getByRole("searchbox").fill("host-9");
    const onOne = tasks.filter((it) => it.hosts.split(" ").includes("host-9")).length;
    assert.equal(await page.locator(".pager span").textContent(), `1–12 of ${onOne.toLocaleString("en")} tasks`);
  }));

test("a row leads to the whole task, which is outlined and described", () =>
  withPage(file, async (page) => {
    const task = tasks.find((it) => it.task === WIDE);
    const hosts = task.hosts.split(" ").map((name) => Number(name.slice("host-".length)));
    await lookUp(page, WIDE);
    const chart = page.locator(".player canvas");
    const corner = await chart.boundingBox();
    const boxes = await Promise.all((await page.locator(".outline").all()).map((it) => it.boundingBox()));
    const isOutlined = (host, y = corner.y + 6 + 3.4 * (host + 0.5)) =>
      boxes.some((box) => box.y < y && y < box.y + box.height);
    const all = Array.from({ length: 100 }, (_, host) => host);
    assert.deepEqual(
      all.filter((host) => isOutlined(host)),
      hosts.toSorted((a, b) => a - b),
    );

    await pointAt(chart, 0.55, (6 + 3.4 * (hosts[44] + 0.5)) / corner.height);
    const [name, user, place, span, submit, wait, , ending] = await tooltip(page);
    assert.deepEqual([name, user, ending], [`Task ${WIDE}`, `User ${task.user}`, "Done"]);
    assert.match(place, /^98 cores on 98 hosts: host-/);
    assert.deepEqual([...span.split(" to "), submit].map(seconds), [
      +task.assign,
      +task.finish,
      +task.submit,
    ]);
    assertTime(wait, +task.wait);
  }));

test("a task that was tried again has all its attempts outlined", () => {
  const failures = starter("failures");
  return withPage(failures, async (page) => {
    const task = sheet(failures, "tasks.csv").find((it) => it.attempts > 1);
    await lookUp(page, task.task);
    assert.equal(await page.locator(".outline").count(), Number(task.attempts));
    assert.match(await page.locator(".pinned").textContent(), new RegExp(`Attempt ${task.attempts},`));
  });
});

test("the distribution of waits counts those of tasks.csv", () =>
  withPage(file, async (page) => {
    const waits = tasks.map((it) => +it.wait).sort((a, b) => a - b);
    const rows = (await cellsOf(page.locator(".waits table"))).slice(1);
    let counted = 0;
    for (const [name, count] of rows) {
      const limit = name === "none" ? 0 : seconds(name.split("to ")[1]);
      assert.equal(
        (counted += Number(count.replace(",", ""))),
        waits.filter((it) => it <= limit).length,
        name,
      );
    }
    assert.ok(counted === waits.length && rows.length > 5);
    const svg = (await saved(page.getByRole("button", { name: "Save distribution of waits as SVG" }))).bytes;
    const written = [...svg.toString().matchAll(/>([^<]+)<\/text>/g)].map(([, text]) => text);
    assert.deepEqual(
      written.slice(2),
      rows.flatMap(([name, count]) => [name, count]),
    );
    const text = await page.locator(".waits p").textContent();
    const shown = text.match(/wait is (.*), the median (.*) and the longest (.*); 95% wait at most (.*)\./);
    const rank = (share) => waits[Math.ceil(share * waits.length) - 1];
    [sum(waits) / waits.length, rank(0.5), rank(1), rank(0.95)].forEach((it, at) =>
      assertTime(shown[at + 1], it),
    );
  }));

test("on a phone, rows keep their names and the tables their columns", () =>
  withPage(file, async (page) => {
    const texts = await textsDrawn(page, () => page.setViewportSize({ width: 390, height: 800 }));
    assert.ok(texts.some(({ text }) => text === "host-10–14"));
    assert.deepEqual(
      texts.filter(({ text }) => text.includes("…")),
      [],
    );
    const edges = await page
      .locator(".player :is(td, th, button, select, input)")
      .evaluateAll((all) => all.map((it) => it.getBoundingClientRect().right));
    assert.ok(Math.max(...edges) <= 390);
  }));

test("on A4, the chart is drawn for the paper and the table loses no cell", () =>
  withPage(file, async (page) => {
    const cells = await cellsOf(page.locator(".tasks table"));
    let pdf;
    const print = async () =>
      (pdf = await page.pdf({ format: "A4", margin: { left: "15mm", right: "15mm" } }));
    const texts = await textsDrawn(page, print);
    assert.ok(texts.some(({ text, x }) => text === "200 d" && x < 680));
    const printed = execFileSync("pdftotext", ["-raw", "-", "-"], { input: pdf })
      .toString()
      .replace(/\s/g, "");
    for (const row of cells) assert.ok(printed.includes(row.join("").replace(/\s/g, "")), String(row));
  }));
