// The page of a run.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { drag, pixels, pointAt, press, report, settled, tooltip, withPage } from "./browser.js";

// On one core, "first" receives until 1 s, computes until 5 s and replies until 6 s. Then "second"
// computes until 10 s.
const SCENARIO = `
hosts = [{ name = "node" }]
network = { bandwidth = "1 MB/s" }

[[users]]
name = "alice"
workload = { kind = "tasks", tasks = [
  { id = "first", work = "4 Gflop", input = "1 MB", output = "1 MB" },
  { id = "second", work = "4 Gflop" },
] }
`;
const file = report("run", SCENARIO);

function withChart(use, path = file) {
  return withPage(path, (page) => use(page.locator(".player canvas"), page));
}

/** The share of the canvas's width at which a time of the scenario is drawn. */
const across = (seconds) => 0.074 + 0.0916 * seconds;
const GANTT = 0.15;

test("the same run gives the same bytes", () => {
  assert.ok(readFileSync(report("run", SCENARIO)).equals(readFileSync(file)));
});

test("the conclusion and the key figures come before the chart", () =>
  withChart(async (chart, page) => {
    const tops = [];
    for (const part of [page.locator("main > p"), page.locator(".cards"), chart]) {
      tops.push((await part.first().boundingBox()).y);
    }
    assert.ok(tops[0] < tops[1] && tops[1] < tops[2], String(tops));
  }));

test("transfer is drawn lighter than computing", () =>
  withChart(async (chart) => {
    const row = await chart.evaluate(
      (canvas, y) => [...canvas.getContext("2d").getImageData(0, y * canvas.height, canvas.width, 1).data],
      GANTT,
    );
    const colourAt = (seconds) => row.slice(4 * Math.round((across(seconds) * row.length) / 4)).slice(0, 3);
    assert.deepEqual(colourAt(0.5), [158, 201, 226]);
    assert.deepEqual(colourAt(2), [0, 114, 178]);
  }));

test("pointing at a task tells its times", () =>
  withChart(async (chart, page) => {
    await pointAt(chart, across(3), GANTT);
    const [task, ...details] = await tooltip(page);
    assert.match(task, /first/);
    assert.deepEqual(details, [
      "User alice",
      "1 core on node",
      "From 0 s to 6 s",
      "Submitted at 0 s",
      "Waited 0 s",
      "Input: 1 s",
      "Computing: 4 s",
      "Output: 1 s",
      "Done",
    ]);
    await pointAt(chart, across(8), GANTT);
    assert.equal((await tooltip(page))[3], "From 6 s to 10 s");
    await pointAt(chart, 0.01, GANTT);
    assert.deepEqual(await tooltip(page), []);
  }));

test("the keyboard steps through tasks", () =>
  withChart(async (chart, page) => {
    for (const [key, task] of [
      ["n", /first/],
      ["n", /second/],
      ["p", /first/],
    ]) {
      await press(chart, key);
      assert.match((await tooltip(page))[0], task);
    }
  }));

test("each way to zoom or move changes the chart, and a reset restores it", () =>
  withChart(async (chart, page) => {
    const gestures = [
      () => page.getByRole("button", { name: "Zoom in on time" }).click(),
      () => press(chart, "ArrowRight"),
      () => drag(chart, [0.6, GANTT], [0.5, GANTT]),
      () => press(chart, "+"),
      async () => {
        await page.keyboard.down("Control");
        await page.mouse.wheel(0, -100);
        await page.keyboard.up("Control");
      },
      () => chart.dblclick(),
    ];
    const pictures = [await pixels(chart)];
    for (const gesture of gestures) {
      await gesture();
      pictures.push(await pixels(chart));
    }
    assert.equal(new Set(pictures).size, pictures.length);
    await page.getByRole("button", { name: "Reset" }).click();
    assert.equal(await pixels(chart), pictures[0]);
  }));

test("scrubbing moves the playhead and tells the state of the cluster", () =>
  withChart(async (_, page) => {
    let lastX = 0;
    for (const [position, moment] of [
      ["50", "At 500 ms. 1 core: 100% in transfer; 1 task waiting."],
      ["300", "At 3 s. 1 core: 100% computing; 1 task waiting."],
      ["800", "At 8 s. 1 core: 100% computing; 0 tasks waiting."],
      ["1000", "At 10 s. 1 core: none in use; 0 tasks waiting."],
    ]) {
      await page.getByRole("slider").fill(position);
      assert.equal(await page.locator(".moment").textContent(), moment);
      const { x } = await page.locator(".playhead").boundingBox();
      assert.ok(x > lastX);
      lastX = x;
    }
  }));

test("playing goes on to the end and stops there", () =>
  withChart(async (_, page) => {
    await page.getByRole("slider").fill("980");
    await page.getByRole("button", { name: "Play" }).click();
    await page.getByText("At 10 s.").waitFor();
    assert.equal(await page.locator(".play").textContent(), "Play");
  }));

test("an outage and the work that it costs are shown", () =>
  withChart(
    async (chart, page) => {
      await pointAt(chart, 0.15, GANTT);
      assert.deepEqual((await tooltip(page)).slice(-2), ["Failed after 2 s", "In the end: done at 9 s"]);
      await press(chart, "n");
      assert.deepEqual(await tooltip(page), ["Outage", "1 core on node", "From 2 s to 3 s"]);
    },
    report("run", `${SCENARIO}\n[failures]\noutages = [{ host = "node", at = 2, duration = 1 }]`),
  ));

test("a run in which no task fits still has a chart that works", () =>
  withChart(
    async (chart, page) => {
      await press(chart, "+", "]", "n");
      assert.match(await page.locator(".player .caption").textContent(), /^0 slices in view\./);
    },
    report("run", SCENARIO, "--set", "users.alice.workload.tasks.*.cores=2"),
  ));

test("the page fits a narrow window", () =>
  withChart(async (chart, page) => {
    await page.setViewportSize({ width: 420, height: 700 });
    await page.waitForFunction((canvas) => canvas.width === canvas.clientWidth, await chart.elementHandle());
    await settled(page);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  }));
