// Runs that are too large to draw task by task.

import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";
import { pointAt, press, report, tooltip, withPage } from "./browser.js";

const scenario = (hosts, tasks) => `
hosts = [{ name = "node", count = ${hosts} }]
network = { bandwidth = "1 Gbit/s" }

[[users]]
name = "alice"
workload = { kind = "random", count = ${tasks}, work = { law = "exponential", mean = "1 Gflop" }, input = "10 MB" }
`;

for (const { hosts, tasks, caption, zoom } of [
  { hosts: 1000, tasks: 1e6, caption: /^Averaged.*Zoom in/, zoom: "+++++]]]]]" },
  { hosts: 1e6, tasks: 1e6, caption: /^Averaged.*Zoom in/, zoom: "]".repeat(16) },
  { hosts: 1000, tasks: 1.5e6, caption: /^Averaged.*only before/, zoom: "+++++]]]]]" },
]) {
  test(`${tasks} tasks on ${hosts} hosts take under 20 MB, and zooming in reveals single ones`, async (context) => {
    const file = report("run", scenario(hosts, tasks));
    const { size } = statSync(file);
    context.diagnostic(`${size} bytes`);
    assert.ok(size < 20e6);
    await withPage(file, async (page) => {
      const chart = page.locator(".player canvas");
      assert.match(await page.locator(".player .caption").textContent(), caption);
      await pointAt(chart, 0.22, 0.02);
      assert.match(
        (await tooltip(page)).join("\n"),
        /^node-0 – node-\d+\nAround .*\n.* cores: .*% computing/,
      );
      await page.getByRole("slider").fill("0");
      await press(chart, ...zoom);
      await press(chart, "n");
      assert.match((await tooltip(page)).slice(1, 3).join(), /^User alice,1 core on node-\d+$/);
      const [, listed] = (await page.locator(".pager span").textContent()).match(/of (.*) tasks/);
      const isCut = Number(listed.replaceAll(",", "")) < tasks;
      assert.equal(isCut, tasks > 1.2e6);
      assert.equal(await page.getByText("hold only the tasks that began before").isVisible(), isCut);
      assert.equal(await page.getByText("hide shorter peaks").isVisible(), isCut);
    });
  });
}
