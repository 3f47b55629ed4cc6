// Clock forms, dates, and what has not ended when the run does.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pointAt, press, report, reportOfLog, tooltip, withPage } from "./browser.js";
import { beside, cellsOf, sheet } from "./results.js";
import { lookUp, scrub, seconds, textsDrawn, textsOfWholeRun } from "./runs.js";

function ticksOf(texts) {
  const foot = Math.max(...texts.map(({ y }) => y));
  return texts.filter(({ y }) => y === foot).map(({ text }) => text);
}

test("long times read as on a clock, as the cards have them", () => {
  const lengths = [999, 1000, 7500, 262800, 19630078];
  const tasks = lengths.map((duration) => `{ duration = ${duration} }`);
  const scenario = `hosts = [{ count = 5 }]\nusers = [{ workload = { kind = "tasks", tasks = [${tasks}] } }]`;
  return withPage(report("run", scenario), async (page) => {
    const rows = (await cellsOf(page.locator(".tasks table"))).slice(1);
    assert.deepEqual(
      rows.map((row) => row.slice(6, 8)),
      [
        ["999 s", "999 s"],
        ["16 min 40 s", "16 min 40 s"],
        ["2 h 05 min", "2 h 05 min 00 s"],
        ["73 h 00 min", "73 h 00 min 00 s"],
        ["227 d 4 h", "227 d 4 h 47 min 58 s"],
      ],
    );
    assert.equal(await page.locator(".cards dd").first().textContent(), "227 d 4 h");
    await scrub(page, 1000);
    const chart = page.locator(".player canvas");
    await press(chart, ..."+".repeat(14));
    const ticks = ticksOf(await textsDrawn(page, () => press(chart, "+")));
    assert.ok(
      ticks.includes("227 d 4 h 40 min") && ticks.every((it) => seconds(it) % 60 === 0),
      String(ticks),
    );
  });
});

const DUMP = `JobID|User|Partition|Submit|Start|End|Elapsed|Timelimit|NCPUS|NNodes|State
1|ada|cpu|2031-01-20T09:30:00|2031-01-20T09:30:00|2031-01-20T11:30:00|02:00:00|05:00:00|1|1|COMPLETED
2|ben|cpu|2031-01-20T09:45:10|2031-01-20T11:30:00|2031-01-20T12:30:00|01:00:00|05:00:00|1|1|COMPLETED
3|ben|cpu|2031-11-05T00:00:00|2031-11-05T00:00:00|2031-11-05T01:00:00|01:00:00|05:00:00|1|1|COMPLETED
`;
const SITE = `
hosts = [{ name = "n", power = { idle = 100, full = 200 } }]
partitions = [{ name = "cpu" }]
users = [{ name = "log", workload = { kind = "sacct", file = "jobs.txt" } }]
`;

test("a log with dates has them in the table, the readout and every axis of time", () => {
  const file = reportOfLog(SITE, DUMP);
  return withPage(file, async (page) => {
    const dateOf = (time) => new Date(Date.UTC(2031, 0, 20, 9, 30, +time)).toISOString().slice(0, 19);
    const [header, ...rows] = await cellsOf(page.locator(".tasks table"));
    for (const name of ["submit", "finish"]) {
      const shown = rows.map((row) => row[header.indexOf(name)].replace(" ", "T"));
      assert.deepEqual(
        shown,
        sheet(file, "tasks.csv").map((it) => dateOf(it[name])),
      );
    }
    assert.ok(ticksOf(await textsOfWholeRun(page)).includes("2031-03"));
    assert.equal((await scrub(page, 0)).when, "2031-01-20 09:30:00");
    assert.ok(ticksOf(await textsDrawn(page, () => lookUp(page, "2"))).includes("2031-01-20 12:00"));
    for (const name of ["gantt", "queue", "power"])
      assert.match(beside(file, `${name}.svg`).toString(), />2031-03</, name);
  });
});

test("an outage or a reservation that outlasts the run is given no end", () => {
  const scenario = `
hosts = [{ name = "node", count = 3 }]
failures.outages = [{ host = "node-1", at = 40, duration = 5000 }]
maintenance = [{ hosts = "node-2", at = 60, duration = 5000 }]
users = [{ workload = { kind = "tasks", tasks = [{ duration = 100 }] } }]
`;
  return withPage(report("run", scenario), async (page) => {
    const chart = page.locator(".player canvas");
    await pointAt(chart, 0.9, 0.2);
    assert.deepEqual(await tooltip(page), [
      "Outage",
      "1 core on node-1",
      "From 40 s, and still when the run ends",
    ]);
    await pointAt(chart, 0.9, 0.33);
    assert.equal((await tooltip(page))[2], "From 60 s, and still when the run ends");
    assert.match((await scrub(page, 1000)).text, /33.3% down, 33.3% reserved/);
  });
});
