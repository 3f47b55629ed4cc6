// Where each way to zoom ends up.

import assert from "node:assert/strict";
import { test } from "node:test";
import { press, report, settled, withPage } from "./browser.js";
import { scrub, timesInView } from "./runs.js";

const file = report(
  "run",
  `hosts = [{}]\nusers = [{ workload = { kind = "tasks", tasks = [{ duration = 800 }] } }]`,
);

async function zoomIn(page) {
  await page.getByRole("button", { name: "Zoom in on time" }).click();
  await settled(page);
}

test("the buttons zoom on the centre, or on the playhead if it is in view", () =>
  withPage(file, async (page) => {
    await zoomIn(page);
    assert.deepEqual(await timesInView(page), [200, 600]);
    await scrub(page, 750);
    await zoomIn(page);
    assert.deepEqual(await timesInView(page), [350, 550]);
  }));

test("the readout tells of no moment that has left the view", () =>
  withPage(file, async (page) => {
    const [chart, readout] = [page.locator(".player canvas"), page.locator(".moment")];
    await scrub(page, 100);
    await chart.dblclick({ position: { x: 1000, y: 50 } });
    await settled(page);
    assert.match(await readout.textContent(), /^Play, or drag/);
    assert.ok(await page.locator(".playhead").isHidden());

    await press(chart, "0");
    await scrub(page, 500);
    await press(chart, "+", "ArrowRight");
    assert.match(await readout.textContent(), /^At 400 s\./);
    assert.equal(await page.getByRole("slider").inputValue(), "300");
  }));

test("two fingers that part to twice their distance halve the view, about their middle", () =>
  withPage(file, async (page) => {
    const chart = page.locator(".player canvas");
    await chart.scrollIntoViewIfNeeded();
    const { x, y, width } = await chart.boundingBox();
    // The plot has a margin of 84 pixels on the left and 12 on the right.
    const middle = x + 84 + (width - 96) / 4;
    const screen = await page.context().newCDPSession(page);
    const touch = (type, reach) =>
      screen.send("Input.dispatchTouchEvent", {
        type,
        touchPoints: (reach ? [-reach, reach] : []).map((it, id) => ({ id, x: middle + it, y: y + 50 })),
      });
    await touch("touchStart", 60);
    for (const reach of [80, 100, 120]) await touch("touchMove", reach);
    await touch("touchEnd");
    await settled(page);
    assert.deepEqual(await timesInView(page), [100, 500]);
  }));
