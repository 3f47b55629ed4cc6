// The pages of games, comparisons and sweeps.

import assert from "node:assert/strict";
import { test } from "node:test";
import { drag, pixels, pointAt, press, report, tooltip, withPage } from "./browser.js";

const SCENARIO = `
hosts = [{ name = "xeon", count = 7, speed = "400 Mflop/s" }]
network = { bandwidth = "1 Gbit/s", latency = "500 us" }
scheduler = { policy = "min-min" }
users = [
  { name = "alice", workload = { kind = "matmul", size = 1200, block = 240 } },
  { name = "bob", workload = { kind = "matmul", size = 1200, block = 240 } },
]
game = { strategies = [120, 240, 400] }
`;
const game = report("game", SCENARIO);

test("a caveat is in view when the page opens", () =>
  withPage(report("game", SCENARIO.replace(/^network.*$/m, "")), async (page) => {
    const caveats = page.getByRole("note");
    assert.match(await caveats.innerText(), /transfers take no time/);
    const box = await caveats.boundingBox();
    assert.ok(box.y + box.height < page.viewportSize().height);
  }));

test("pointing at a cell of a heat map tells the value that is written in it", () =>
  withPage(game, async (page) => {
    const map = page.locator(".heat-map").first();
    // Values are written up each column in turn, so the third is at the top left.
    const written = await map.locator(".values text").nth(2).textContent();
    await pointAt(map.locator("image"), 0.1, 0.1);
    const [value, x, y] = await tooltip(page);
    assert.ok(Math.abs(value.split(": ").at(-1) / written - 1) < 0.005, `${value} against ${written}`);
    assert.match(x, /: 120$/);
    assert.match(y, /: 400$/);
  }));

test("arrow keys reach every cell, and one is named as an equilibrium", () =>
  withPage(game, async (page) => {
    const seen = new Set();
    for (const direction of "Up Up Up Right Down Down Right Up Up".split(" ")) {
      await press(page.locator(".heat-map").first(), `Arrow${direction}`);
      seen.add((await tooltip(page)).join("\n"));
    }
    assert.equal(seen.size, 9);
    assert.match([...seen].join(), /equilibri/i);
  }));

test("a surface rotates by dragging and by keys, and tells values", () =>
  withPage(game, async (page) => {
    const surface = page.locator(".grid canvas").first();
    const pictures = [await pixels(surface)];
    await press(surface, "ArrowLeft");
    pictures.push(await pixels(surface));
    await drag(surface, [0.02, 0.02], [0.3, 0.02]);
    pictures.push(await pixels(surface));
    assert.equal(new Set(pictures).size, 3);
    await press(surface, ...Array(10).fill("ArrowDown"));
    await pointAt(surface, 0.51, 0.48);
    assert.match((await tooltip(page)).slice(1, 3).join(), /: 240,.*: 240$/);
  }));

for (const [command, option, values] of [
  ["compare", "--policies", "min-min,max-min"],
  ["sweep", "--vary", "hosts.xeon.count=3,11"],
]) {
  test(`the page of ${command} has its table and its plot`, () =>
    withPage(report(command, SCENARIO, option, values), async (page) => {
      const cells = await page.locator("th, td").allTextContents();
      for (const value of values.split("=").at(-1).split(",")) assert.ok(cells.includes(value), value);
      assert.ok(await page.locator("figure > svg").first().isVisible());
    }));
}
