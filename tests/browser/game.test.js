// The pages of games, against their CSV files.

import assert from "node:assert/strict";
import { test } from "node:test";
import { drag, pixels, pointAt, press, report, tooltip, withPage } from "./browser.js";
import { assertShows, beside, firstTable, sheet, tipOf, told } from "./results.js";
import { MATRICES, SAMPLES, users } from "./samples.js";

const game = SAMPLES.game();
/** Players undercut each other, and there are several mixed equilibria. */
const CYCLE = ["--set", "game.strategies=[20,30,40,60,80,100,120,150,200,240,300,400]"];
const cycle = report("game", MATRICES, ...CYCLE);

const answer = (page) => page.locator("h1 + p").textContent();
const summary = (file) => JSON.parse(beside(file, "summary.json"));
const total = (costs) => costs.reduce((sum, cost) => sum + Number(cost), 0);
const worstOf = (file) =>
  summary(file).equilibria.reduce((a, b) => (total(b.finish) > total(a.finish) ? b : a));

/** By how many per cent the worst equilibrium exceeds the cheapest row of the surface. */
function excess(file) {
  const costs = (row) => Object.keys(row).flatMap((key) => (key.endsWith("_finish") ? [row[key]] : []));
  const least = Math.min(...sheet(file, "surface.csv").map((row) => total(costs(row))));
  return 100 * (total(worstOf(file).finish) / least - 1);
}

test("a caveat is in view when the page opens", () =>
  withPage(report("game", MATRICES.replace(/^network.*$/m, "")), async (page) => {
    const caveats = page.getByRole("note");
    assert.match(await caveats.innerText(), /transfers take no time/);
    const box = await caveats.boundingBox();
    assert.ok(box.y + box.height < page.viewportSize().height);
  }));

test("pointing at a cell of a heat map tells the value that is written in it", () =>
  withPage(game, async (page) => {
    const map = page.locator(".heat-map").first();
    // Values are written up each column in turn, so the third is at the top left.
    const written = await map.locator("> svg .values text").nth(2).textContent();
    await pointAt(map.locator("> svg image"), 0.1, 0.1);
    const [value, , x, y] = await tooltip(page);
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
    assert.match((await tooltip(page)).slice(2, 4).join(), /: 240,.*: 240$/);
  }));

test("the page leads with what selfishness costs, and plots that equilibrium", () =>
  withPage(cycle, async (page) => {
    assertShows(
      (await answer(page)).match(/^Selfishness can make the 2 players (\d+)% slower/)[1],
      excess(cycle),
      2,
    );
    const { mix, finish } = worstOf(cycle);
    assert.ok(summary(cycle).equilibria.length > 1);
    assertShows((await firstTable(page))[0]["finish time (s)"].split(", ")[0], finish[0], 4);
    const bars = await page
      .locator("figure > svg", { hasText: "Worst equilibrium, a mix" })
      .locator(".tip")
      .all();
    const shares = mix[0].filter((share) => share > 0);
    for (const [index, share] of shares.entries())
      assertShows(told(await tipOf(bars[index]), "Probability (%)"), 100 * share);
  }));

test("a bound stays a bound, and a payoff that is no time makes nobody slower", async () => {
  const three = report("game", MATRICES, ...users(3), "--set", "game.strategies=[60,120,240]");
  await withPage(three, async (page) => {
    const [, share] = (await answer(page)).match(
      /can make the 3 players (\d+)% slower.*, and perhaps more\.$/,
    );
    assert.equal(+share, Math.floor(excess(three)));
  });
  await withPage(report("game", MATRICES, "--set", "game.payoff={finish=2}"), async (page) => {
    assert.match(await answer(page), /raises? the average 2 × finish time of the 2 players by \d/);
  });
});

test("a crowd leads with its price of anarchy", () => {
  const file = SAMPLES.crowd();
  return withPage(file, async (page) => {
    const price = sheet(file, "anarchy.csv").at(-1).price_of_anarchy;
    assertShows((await answer(page)).match(/4 players about (.*?)% slower/)[1], 100 * (price - 1), 2);
  });
});

for (const kind of ["game", "game of three"]) {
  test(`a tooltip of the ${kind} gives every player's cost`, () => {
    const file = kind === "game" ? game : SAMPLES[kind]();
    const { players } = summary(file);
    // The file lists identical players in one order only.
    const outcome = (pairs) =>
      pairs
        .map(([block, cost]) => `${block}: ${(+cost).toPrecision(6)}`)
        .sort()
        .join();
    const known = sheet(file, "surface.csv").map((row) =>
      outcome(players.map((player) => [row[`${player}_block`], row[`${player}_finish`]])),
    );
    return withPage(file, async (page) => {
      for (const direction of "Up Up Up Right Down Down Right Up Up".split(" ")) {
        await press(page.locator(".heat-map").first(), `Arrow${direction}`);
        const lines = await tooltip(page);
        const [own, others] = lines.slice(players.length).map((line) => line.split(": ")[1]);
        const pairs = players.map((player, at) => [
          at ? others : own,
          told(lines, `Finish time of ${player} (s)`),
        ]);
        assert.ok(known.includes(outcome(pairs)), lines.join(" | "));
      }
    });
  });
}

/** The blocks of each point that is told while the pointer crosses all of a surface. */
function pointsOn(surface) {
  return surface.evaluate((canvas) => {
    const [{ left, top, right, bottom }, seen] = [canvas.getBoundingClientRect(), new Set()];
    for (let clientX = left; clientX < right; clientX += 10) {
      for (let clientY = top; clientY < bottom; clientY += 10) {
        canvas.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY }));
        const blocks = document.querySelector(".tooltip").textContent.matchAll(/Block size of \w+: (\d+)/g);
        seen.add([...blocks].map(([, block]) => block).join());
      }
    }
    return [...seen];
  });
}

/** The blocks of the points whose line of sight clearly passes through alice's surface. */
function hiddenPoints(file, turn, tilt) {
  const rows = sheet(file, "surface.csv");
  const blocks = [...new Set(rows.map((row) => row.alice_block))];
  const costs = new Map(rows.map((row) => [`${row.alice_block},${row.bob_block}`, +row.alice_finish]));
  const last = blocks.length - 1;
  const cost = (x, y) => costs.get(`${blocks[x]},${blocks[y]}`);
  const between = (at, of) => of(Math.floor(at)) * (1 - (at % 1)) + of(Math.ceil(at)) * (at % 1);
  // The box is 0.62 times as high as it is wide.
  const range = Math.max(...costs.values()) - Math.min(...costs.values());
  const rise = (Math.tan(tilt) * range) / 0.62 / last;
  const isHidden = (x, y) => {
    const gaps = [];
    for (let far = 0.1; ; far += 0.1) {
      const [u, v] = [x - far * Math.sin(turn), y - far * Math.cos(turn)];
      if (Math.min(u, v) < 0 || Math.max(u, v) > last) break;
      gaps.push(between(u, (i) => between(v, (j) => cost(i, j))) - cost(x, y) - far * rise);
    }
    return Math.max(...gaps) > 0.05 * range && Math.min(...gaps) < -0.05 * range;
  };
  return blocks.flatMap((own, x) =>
    blocks.filter((_, y) => isHidden(x, y)).map((other) => `${own},${other}`),
  );
}

test("a surface never tells a point that lies behind it", () =>
  withPage(cycle, async (page) => {
    const surface = page.locator(".grid canvas").first();
    // From this side, the cliff between the smaller block and the larger hides the valley.
    await press(surface, ...Array(12).fill("ArrowRight"), "ArrowUp");
    const hidden = hiddenPoints(cycle, -0.75 * Math.PI - 0.15 + 12 / 8, 0.5 - 1 / 8);
    const seen = await pointsOn(surface);
    assert.ok(hidden.length > 5 && seen.length > 50, `${hidden.length} hidden, ${seen.length} seen`);
    assert.deepEqual(
      seen.filter((point) => hidden.includes(point)),
      [],
    );
  }));
