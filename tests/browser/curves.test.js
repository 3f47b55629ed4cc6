// The curves and averages of a run, against its CSV files.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pointAt, press, report, settled, tooltip, withPage } from "./browser.js";
import { assertShows, saved, sheet } from "./results.js";
import {
  WIDE,
  coloursOf,
  logReport,
  lookUp,
  scrub,
  seconds,
  starter,
  sum,
  textsOfWholeRun,
  waitingAt,
} from "./runs.js";

const file = logReport();
const tasks = sheet(file, "tasks.csv");
const makespan = Math.max(...tasks.map((it) => +it.finish));
const peakOf = (tasks) => Math.max(...tasks.map((it) => waitingAt(tasks, +it.submit)));

/** The mean and the peak of the cores, and those of the queue. */
async function figuresInView(page) {
  const text = await page.locator(".curves").textContent();
  return text.match(/: (.*)% of .* most (.*)% in use; (.*) tasks waiting .* most (.*)\.$/).slice(1);
}

async function assertFiguresOf(page, own) {
  const [cores, , queue, longest] = await figuresInView(page);
  assertShows(cores, sum(own.map((it) => it.cores * (it.end - it.start))) / makespan, 3);
  assertShows(queue, sum(own.map((it) => +it.wait)) / makespan, 3);
  assert.equal(Number(longest), peakOf(own));
}

test("a peak of one minute is drawn in a run of 200 days", () =>
  withPage(file, async (page) => {
    assert.equal(peakOf(tasks), 120);
    await assertFiguresOf(page, tasks);
    const texts = await textsOfWholeRun(page);
    const [title, top] = texts.slice(-3).sort((a, b) => a.y - b.y);
    assert.deepEqual([title.text, top.text], ["Tasks waiting", "120"]);
    const colours = await coloursOf(page, title.x, 1000);
    assert.ok(colours[top.y - 4].includes("61,70,84"), "the peak reaches the top of its axis");
  }));

test("zoomed in, the queue and the cores are those of tasks.csv at each moment", () =>
  withPage(file, async (page) => {
    const lengths = new Set();
    for (const id of [WIDE, "3001"]) {
      await lookUp(page, id);
      for (let position = 0; position <= 1000; position += 100) {
        const { text, when } = await scrub(page, position);
        const time = seconds(when);
        const cores = sum(tasks.map((it) => (+it.start <= time && time < +it.end ? +it.cores : 0)));
        const state = cores > 0 ? `${cores}% computing` : "none in use";
        assert.match(text, new RegExp(`100 cores: ${state}; ${waitingAt(tasks, time)} tasks? waiting`));
        lengths.add(waitingAt(tasks, time));
      }
    }
    assert.ok(lengths.has(120) && lengths.size > 2);
  }));

test("the filter leaves one user's curves and tasks", () =>
  withPage(file, async (page) => {
    const own = tasks.filter((it) => it.user === "log/2");
    await page.getByRole("combobox").selectOption("log/2");
    await settled(page);
    await assertFiguresOf(page, own);
    const count = own.length.toLocaleString("en-US");
    assert.equal(await page.locator(".pager span").textContent(), `1–12 of ${count} tasks`);
    assert.match(await page.locator(".waits p").textContent(), new RegExp(`^${count} tasks of log/2 `));
    await lookUp(page, "5");
    for (let step = 0; step < 4; step++) {
      await press(page.locator(".player canvas"), "n");
      assert.equal((await tooltip(page))[1], "User log/2");
    }
  }));

test("with VMs that share their cores, the curve is the utilisation of the card", () => {
  const vms = starter("vms");
  return withPage(vms, async (page) => {
    const hosts = sheet(vms, "hosts.csv");
    const used = sum(hosts.map((it) => it.cores * it.utilisation)) / sum(hosts.map((it) => +it.cores));
    const [mean, peak] = await figuresInView(page);
    assertShows(mean, 100 * used, 3);
    assert.match(await page.locator(".cards").textContent(), new RegExp(`utilisation\\s*${mean}%`));
    // Two VMs of two cores, and three of one core at half speed, on eight cores.
    assertShows(peak, (100 * (2 * 2 + 3 * 0.5)) / 8, 3);
  });
});

test("an averaged row gives sleeping hosts their full share, beside overbooked ones", () => {
  // 21,000 VMs are too many to draw, and crowd the first hosts of 40.
  const crowded = report(
    "run",
    `
hosts = [{ name = "h", count = 40, speed = "7001 MIPS", power = { idle = 100, full = 200 } }]
vms = [{ name = "v", count = 21000, speed = "1 MIPS", memory = "1 MB", load = { percent = [100], step = 100 } }]
consolidation = { bandwidth = "100 MB/s", parameter = 1 }
scheduler.placement = "first-fit"
`,
  );
  return withPage(crowded, async (page) => {
    const awake = Number(sheet(crowded, "cloud.csv").at(-2).active_hosts);
    assert.equal(awake, 3);
    // The second row has one host that is awake and one that sleeps.
    await pointAt(page.locator(".player canvas"), 0.5, 30 / 556);
    const [name, , shares] = await tooltip(page);
    assert.deepEqual([name, shares.split(", ").at(-1)], ["h-2 – h-3", "50% asleep"]);
    const row = (await coloursOf(page, 600, 1)).slice(23, 38).flat();
    assert.equal(row.filter((colour) => colour === "217,208,189").length, Math.floor(row.length / 2));
  });
});

test("the view is saved as SVG and PNG, with its title, legend and figures", () =>
  withPage(file, async (page) => {
    await lookUp(page, WIDE);
    const button = (format) => page.getByRole("button", { name: `Save The run over time as ${format}` });
    const svg = (await saved(button("SVG"))).bytes.toString();
    const { texts, width } = await page.evaluate((svg) => {
      const root = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
      return {
        texts: [...root.querySelectorAll("text")].map((it) => it.textContent),
        width: root.width.baseVal.value,
      };
    }, svg);
    for (const text of [
      await page.title(),
      "log/3",
      "host-0",
      WIDE,
      await page.locator(".curves").textContent(),
    ])
      assert.ok(texts.includes(text), text);
    assert.ok(!svg.includes("<image"));
    assert.equal((await saved(button("PNG"))).bytes.readUInt32BE(16), 2 * width);
  }));
