// VMs that migrate and hosts that sleep, in the page of a run.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pointAt, report, tooltip, withPage } from "./browser.js";

// "a" leaves h-0 for h-1 from 100 s to 150 s, and h-0 sleeps from then until the end at 300 s.
const moving = report(
  "run",
  `
hosts = [{ name = "h", count = 2, power = { idle = 100, full = 200 } }]
vms = [
  { name = "a", memory = "5 GB", load = { percent = [10, 10, 10], step = 100 } },
  { name = "b", memory = "5 GB", load = { percent = [20, 20, 20], step = 100 } },
]
consolidation.bandwidth = "100 MB/s"
`,
);

/** The share of the canvas's width at which a time of that run is drawn. */
const across = (seconds) => 0.074 + (0.916 * seconds) / 300;
const FIRST_HOST = 0.1;

test("a VM tells where it goes, and a host that it sleeps", () =>
  withPage(moving, async (page) => {
    const chart = page.locator(".player canvas");
    await pointAt(chart, across(50), FIRST_HOST);
    assert.deepEqual(await tooltip(page), [
      "VM a",
      "Group a",
      "1 core on h-0",
      "From 0 s to 150 s",
      "Leaves for h-1",
      "Running: 100 s",
      "Leaving: 50 s",
    ]);
    await pointAt(chart, across(250), FIRST_HOST);
    assert.deepEqual(await tooltip(page), [
      "Asleep",
      "1 core on h-0",
      "From 150 s, and still when the run ends",
    ]);
  }));
