// A page's title names its scenario, policy and seed.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { reportWith, withPage } from "./browser.js";
import { beside } from "./results.js";
import { MATRICES } from "./samples.js";

const files = { "lab.toml": `seed = 7\n${MATRICES}` };
const titleOf = (file) => readFileSync(file, "utf8").match(/<title>(.*)<\/title>/)[1];

test("a run and its replay are named as summary.json has them", async () => {
  const trace = join(dirname(reportWith(files, "run", "lab.toml")), "lab.trace");
  const run = reportWith(files, "run", "lab.toml", "--set", "scheduler.policy=mct", "--trace", trace);
  const { policy, seed } = JSON.parse(beside(run, "summary.json"));
  assert.deepEqual([policy, seed], ["mct", 7]);
  for (const file of [run, reportWith({}, "replay", trace)]) {
    await withPage(file, async (page) => {
      assert.equal(await page.title(), `A run: lab.toml under ${policy}, seed ${seed}`);
      assert.equal(await page.locator("h1").textContent(), await page.title());
    });
  }
});

test("a study names what it does not vary", () => {
  for (const [words, title] of [
    ["game", /game: lab.toml under min-min, seed 7$/],
    ["audit", /^Who gains by gaming: lab.toml under min-min, 20 replications from seed 7$/],
    ["compare --policies fcfs,mct", /^A comparison by policy: lab.toml, seed 7$/],
    ["sweep --vary hosts.xeon.count=2,3", /^A sweep of .*: lab.toml under min-min, seed 7$/],
    ["sweep --vary scheduler.policy=fcfs,mct --vary seed=1..3", /^A sweep of .*: lab.toml$/],
    ["tune --vary hosts.xeon.count=2..4", /^A search by .*: lab.toml under min-min, seed 7$/],
  ]) {
    const [command, ...options] = words.split(" ");
    assert.match(titleOf(reportWith(files, command, "lab.toml", ...options)), title);
  }
});
