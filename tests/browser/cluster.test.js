// GPUs, partitions, preemption, maintenance and recorded waits in the page of a run.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pointAt, press, report, reportOfLog, tooltip, withPage } from "./browser.js";
import { cellsOf, sheet } from "./results.js";

const PARTITION = "<b>gpu</b>";

// "wide" has both hosts until "short" preempts it at 20 s, and again from 30 s to 110 s. "late" would
// cross the maintenance, and runs from 180 s to 200 s.
const preempting = report(
  "run",
  `
hosts = [{ name = "g", count = 2, cores = 1, gpus = 2 }]
partitions = [{ name = "${PARTITION}" }]
maintenance = [{ at = 130, duration = 50 }]
scheduler.policy = "srtf"
users = [{ name = "ada", workload = { kind = "tasks", tasks = [
  { id = "wide", duration = 100, gpus = 4, nodes = 2, partition = "${PARTITION}" },
  { id = "short", duration = 10, gpus = 1, submit = 20 },
  { id = "late", duration = 20, gpus = 1, submit = 120 },
] } }]
`,
);

/** The share of the canvas's width at which a time of that run is drawn. */
const across = (seconds) => 0.074 + (0.916 * seconds) / 200;
const FIRST_HOST = 0.1;

test("a task tells its hosts, GPUs and partition, and that it was preempted", () =>
  withPage(preempting, async (page) => {
    await pointAt(page.locator(".player canvas"), across(10), FIRST_HOST);
    assert.deepEqual(await tooltip(page), [
      "Task wide",
      "User ada",
      "2 cores on 2 hosts: g-0 – g-1",
      "From 0 s to 20 s",
      `4 GPUs in all, partition ${PARTITION}`,
      "Submitted at 0 s",
      "Waited 10 s in all",
      "Attempt 1, after 0 s in the queue",
      "Computing: 20 s",
      "Preempted, with its progress kept",
      "In the end: done at 110 s",
    ]);
    assert.equal(await page.locator("b").count(), 0);
  }));

test("the table has the GPUs of tasks.csv, and the curve says that it counts cores", () =>
  withPage(preempting, async (page) => {
    const [header, ...rows] = await cellsOf(page.locator(".tasks table"));
    const shown = Object.fromEntries(rows.map((row) => [row[0], row[header.indexOf("GPUs")]]));
    assert.deepEqual(shown, Object.fromEntries(sheet(preempting, "tasks.csv").map((it) => [it.task, it.gpus])));
    assert.match(await page.locator(".player").innerText(), /The chart counts cores/);
  }));

test("a user whose jobs are not measured is not said to have run none", () => {
  const log = `JobID|User|Submit|Start|End|NCPUS|State
1|ada|2031-03-03T00:00:00|2031-03-03T00:00:00|2031-03-03T02:00:00|1|COMPLETED
2|bo|2031-03-03T01:00:00|2031-03-03T02:00:00|2031-03-03T03:00:00|1|COMPLETED
`;
  const scenario = `hosts = [{}]
users = [{ name = "log", workload = { kind = "sacct", file = "jobs.txt", window.from = 60 } }]`;
  return withPage(reportOfLog(scenario, log), async (page) => {
    await page.locator(".filter select").selectOption({ label: "log/ada" });
    assert.match(await page.locator(".cut").textContent(), /leave out 1 unmeasured task of log\/ada/);
    assert.match(await page.locator(".waits p").first().textContent(), /^No measured task of log\/ada/);
  });
});

test("maintenance and the end of a preempted attempt are painted and named", () =>
  withPage(preempting, async (page) => {
    const chart = page.locator(".player canvas");
    const row = await chart.evaluate(
      (canvas, y) => [...canvas.getContext("2d").getImageData(0, y * canvas.height, canvas.width, 1).data],
      FIRST_HOST,
    );
    const colours = Array.from({ length: row.length / 4 }, (_, x) => row.slice(4 * x, 4 * x + 3).join());
    const between = (from, to) => colours.slice(across(from) * colours.length, across(to) * colours.length);
    const [mark, reserved] = ["112,0,28", "217,208,189"];
    assert.ok(between(17, 23).includes(mark) && !between(25, 200).includes(mark));
    assert.ok(between(135, 175).includes(reserved) && !between(0, 125).includes(reserved));

    await pointAt(chart, across(150), FIRST_HOST);
    assert.deepEqual(await tooltip(page), ["Maintenance", "1 core on g-0", "From 130 s to 180 s"]);
    const legend = await page.locator(".player .legend").innerText();
    assert.match(legend, /preempted here[^]*maintenance/);
  }));

const TIERS = `
hosts = [{ name = "n" }]
partitions = [{ name = "low", preempt_mode = "requeue" }, { name = "high", priority_tier = 2 }]
scheduler.policy = "slurm"
users = [{ workload = { kind = "tasks", tasks = [
  { id = "filler", duration = 1000, partition = "low" },
  { id = "urgent", duration = 10, submit = 200, partition = "high" },
] } }]
`;

test("a requeued task tells that its progress was lost", () =>
  withPage(report("run", TIERS), async (page) => {
    await press(page.locator(".player canvas"), "n");
    const details = await tooltip(page);
    assert.deepEqual([details[0], details[4]], ["Task filler", "Partition low"]);
    assert.match(details.at(-2), /^Preempted after .*, and its progress lost$/);
  }));

// Job 1 lies outside the window. Job 2 waits 50 s for it, and really waited 80 s.
const DUMP = `JobID|User|Partition|Submit|Start|End|Elapsed|Timelimit|NCPUS|NNodes|State|ReqTRES
1|ada|gpu|2031-03-03T00:00:00|2031-03-03T00:00:00|2031-03-03T00:01:00|00:01:00|00:05:00|1|1|COMPLETED|gres/gpu=1
2|ben|gpu|2031-03-03T00:00:10|2031-03-03T00:01:30|2031-03-03T00:02:10|00:00:40|00:05:00|1|1|COMPLETED|gres/gpu=1
`;
const SITE = `
hosts = [{ name = "g", cores = 2, gpus = 1 }]
partitions = [{ name = "gpu" }]
scheduler.policy = "fcfs"
users = [{ name = "log", workload = { kind = "sacct", file = "jobs.txt", window = { from = 5 } } }]
`;

test("the page of a log sets its waits against the recorded ones", () =>
  withPage(reportOfLog(SITE, DUMP), async (page) => {
    const text = await page.locator("main").innerText();
    for (const words of ["50 s against 80 s", "Recorded wait", "all GPUs", "The queue of each partition"]) {
      assert.ok(text.includes(words), words);
    }
    await press(page.locator(".player canvas"), "n");
    assert.equal((await tooltip(page))[4], "1 GPU, partition gpu, not measured");
  }));
