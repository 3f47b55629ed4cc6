// The pages of studies other than games, against their CSV files.

import assert from "node:assert/strict";
import { test } from "node:test";
import { press, report, tooltip, withPage } from "./browser.js";
import { assertShows, firstTable, sheet, tipOf, told } from "./results.js";
import { HOURS, SAMPLES, TIMES } from "./samples.js";

const [HOUR, KWH] = [3600, 3.6e6];
const firstFigure = (page) => page.locator("figure > svg").first();
const firstPanel = (page) => firstFigure(page).locator("g:has(> .bottom-axis)").first();
const tips = (panel) => panel.locator(".tip").all();
const labels = (panel, side) => panel.locator(`.${side}-axis text`).allTextContents();

async function centres(locator) {
  const boxes = await Promise.all((await locator.all()).map((element) => element.boundingBox()));
  return boxes.map(({ x, y, width, height }) => ({ x: x + width / 2, y: y + height / 2 }));
}

/** The share of a panel's axis that its points spread over. */
async function spread(panel, along) {
  const places = (await centres(panel.locator(".tip"))).map((centre) => centre[along]);
  const axis = await panel.locator(along === "x" ? ".bottom-axis path" : ".left-axis path").boundingBox();
  return (Math.max(...places) - Math.min(...places)) / (along === "x" ? axis.width : axis.height);
}

test("a comparison has one unit in its table and its plot", () => {
  const file = SAMPLES.compare();
  const mean = (policy, metric) =>
    sheet(file, "policies.csv").find((row) => row.policy === policy && row.metric === metric).mean;
  return withPage(file, async (page) => {
    const [rows, points] = [await firstTable(page), await tips(firstPanel(page))];
    assert.equal(rows.length, 2);
    for (const [index, row] of rows.entries()) {
      const hours = mean(row.policy, "mean_wait") / HOUR;
      assertShows(row["mean wait (h)"], hours);
      assertShows(told(await tipOf(points[index]), "Mean wait (h)"), hours);
    }
    const gap = 100 * (mean("fcfs", "mean_wait") / mean("min-min", "mean_wait") - 1);
    assertShows((await page.locator("h1 + p").textContent()).match(/which is (.*)% more/)[1], gap, 2);
  });
});

test("a sweep tells each point's values, rings the best, and spaces doublings evenly", () => {
  const file = SAMPLES.sweep();
  const rows = sheet(file, "sweep.csv");
  return withPage(file, async (page) => {
    const panel = firstPanel(page);
    assert.deepEqual(await labels(panel, "bottom"), ["1", "2", "4", "8", "16", "Number of hosts (node)"]);
    const points = await tips(panel);
    assert.equal(points.length, rows.length);
    for (const point of points) {
      const lines = await tipOf(point);
      const [hosts, speed] = [told(lines, "Number of hosts (node)"), told(lines, "Speed of host node")];
      const row = rows.find(
        (it) => it["hosts.node.count"] === hosts && +it["hosts.node.speed"] === parseInt(speed) * 1e9,
      );
      assertShows(told(lines, "Makespan (h)"), row.makespan / HOUR);
      assert.equal(told(lines, "Rank"), row.rank);
    }
    const across = (await centres(panel.locator(".tip"))).slice(0, 5).map(({ x }) => x);
    assert.ok(Math.abs(across[1] - across[0] - (across[4] - across[3])) < 0.5, `${across}`);
    assert.equal(told(await tipOf(panel.locator(".annotations path")), "Rank"), "1");

    const table = page.locator("table", { hasText: "energy (kWh)" });
    const column = (await table.locator("th").allTextContents()).indexOf("energy (kWh)");
    const energies = await table.locator(`td:nth-child(${column + 1})`).allTextContents();
    rows.forEach((row, index) => assertShows(energies[index], row.energy / KWH));
    await press(page.locator("figure").first(), "ArrowRight");
    assertShows(told(await tooltip(page), "Makespan (h)"), rows[0].makespan / HOUR);
  });
});

test("a long sweep shows all its best points without scrolling", () => {
  const file = report("sweep", HOURS, "--vary", "hosts.node.count=1..15", "--vary", "hosts.node.cores=1..8");
  const keys = (row) => `${row["hosts.node.count"]}×${row["hosts.node.cores"]}`;
  const best = sheet(file, "sweep.csv").filter((row) => row.rank === "1");
  assert.ok(best.length > 12 && best.length < 100);
  return withPage(file, async (page) => {
    assert.deepEqual((await firstTable(page)).slice(0, best.length).map(keys).sort(), best.map(keys).sort());
    const holder = page.locator(".table").first();
    assert.equal(await holder.locator(".marked").count(), best.length);
    const [box, last] = [await holder.boundingBox(), await holder.locator(".marked").last().boundingBox()];
    assert.ok(last.y + last.height <= box.y + box.height);
    const lines = await tipOf(firstPanel(page).locator(".tip").last());
    assertShows(told(lines, "Makespan (h)"), best.at(-1).makespan / HOUR);
    assert.ok(lines.includes("among the best"));
  });
});

for (const [command, along] of [
  ["sweep", "y"],
  ["tune", "y"],
  ["compare", "x"],
]) {
  test(`in the plot of ${command} a gain of 2% looks like one`, () => {
    const options = ["--vary", "hosts.node.speed=1000Mflop/s,1020Mflop/s"];
    const random = HOURS.replace(
      '"9000 Gflop"',
      '{ law = "uniform", min = "8999 Gflop", max = "9001 Gflop" }',
    );
    return withPage(report(command, random, ...options, "--replications", "3"), async (page) => {
      const share = await spread(firstPanel(page), along);
      assert.ok(share > 0.01 && share < 0.03, `${share}`);
    });
  });
}

test("a search names its key in words, and tells what each setting gave", () => {
  const file = SAMPLES.tune();
  const rows = sheet(file, "trials.csv");
  return withPage(file, async (page) => {
    const points = await tips(page.locator("figure > svg").last());
    assert.equal(points.length, 3);
    for (const [index, point] of points.entries()) {
      const lines = await tipOf(point);
      assertShows(told(lines, "Speed of host node"), rows[index]["hosts.node.speed"] / 1e6);
      assertShows(told(lines, "Makespan (d)"), rows[index].makespan / 24 / HOUR);
    }
  });
});

test("an audit plots what each user saves", () => {
  const file = SAMPLES.audit();
  const rows = sheet(file, "users.csv").filter((row) => row.strategy !== "");
  assert.ok(rows.length > 0);
  return withPage(file, async (page) => {
    for (const { name, gain, honest } of rows) {
      const [saving] = await tipOf(firstPanel(page).locator(".tip", { hasText: `${name}: ` }));
      assertShows(saving.split("(%): ")[1], (100 * gain) / honest);
    }
  });
});

test("a torus has the latencies of its file", () => {
  const file = SAMPLES.torus();
  const rows = sheet(file, "torus.csv");
  return withPage(file, async (page) => {
    const shown = (await firstTable(page)).map((row) => +row["unicast model"]);
    assert.deepEqual(
      shown,
      rows.map((row) => +Number(row.unicast_model).toFixed(1)),
    );
  });
});

test("a calibration plots the measured times", () =>
  withPage(SAMPLES.calibrate(), async (page) => {
    const texts = await firstFigure(page).locator(".tip", { hasText: "measured" }).allTextContents();
    const point = (text) => ["Block size", "Finish time (s)"].map((label) => +told(text.split("\n"), label));
    assert.deepEqual(texts.map(point), TIMES);
  }));

test("a fit plots the mean time of each size", () =>
  withPage(SAMPLES.fit(), async (page) => {
    const texts = await page.locator("figure > svg .tip", { hasText: /mean$/ }).allTextContents();
    const means = [8, 65536].map((bytes) => 10 + bytes / 1000 + 1.95);
    assert.deepEqual(
      texts.map((text) => +told(text.split("\n"), "One-way time (µs)")),
      means.map((it) => +it.toFixed(3)),
    );
  }));
