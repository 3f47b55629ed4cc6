// Figures and tables are saved from the page alone.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { press, report, withPage } from "./browser.js";
import { beside, cellsOf, parseCsv, saved } from "./results.js";
import { HOURS, SAMPLES } from "./samples.js";

const buttons = (page, format) => page.getByRole("button", { name: new RegExp(`as ${format}$`) });

/** An SVG document in the one spelling that the browser gives it. */
function normalised(page, bytes) {
  return page.evaluate((text) => {
    const { documentElement } = new DOMParser().parseFromString(text, "image/svg+xml");
    return new XMLSerializer().serializeToString(documentElement);
  }, bytes.toString());
}

/** The size of a PNG, and its colours on a coarse mesh, where two renderers agree. */
function glance(page, bytes) {
  return page.evaluate(async (data) => {
    const image = Object.assign(new Image(), { src: `data:image/png;base64,${data}` });
    await image.decode();
    const small = await createImageBitmap(image, {
      resizeWidth: 24,
      resizeHeight: 24,
      resizeQuality: "high",
    });
    const pen = new OffscreenCanvas(24, 24).getContext("2d");
    pen.drawImage(small, 0, 0);
    return { size: [image.width, image.height], colours: [...pen.getImageData(0, 0, 24, 24).data] };
  }, bytes.toString("base64"));
}

const sum = (values) => values.reduce((total, value) => total + value, 0);

for (const kind of ["game", "compare"]) {
  test(`each figure of ${kind} is saved as the files beside the page have it`, () => {
    const file = SAMPLES[kind]();
    return withPage(file, async (page) => {
      const names = new Map();
      for (const name of readdirSync(dirname(file)).filter((name) => name.endsWith(".svg")))
        names.set(await normalised(page, beside(file, name)), name);
      const rows = await page.locator("figure + .save").all();
      assert.ok(rows.length > 1 && rows.length === (await page.locator("figure").count()));
      for (const row of rows) {
        const svg = await saved(buttons(row, "SVG"));
        const name = names.get(await normalised(page, svg.bytes));
        assert.ok(name, `${svg.name} is none of the files`);
        const ours = await glance(page, (await saved(buttons(row, "PNG"))).bytes);
        const theirs = await glance(page, beside(file, name.replace(".svg", ".png")));
        assert.deepEqual(ours.size, theirs.size);
        const ink = sum(theirs.colours.map((level) => 255 - level));
        const difference = sum(theirs.colours.map((level, at) => Math.abs(level - ours.colours[at])));
        assert.ok(difference < ink / 4, `${name}: ${difference} of ${ink}`);
      }
    });
  });
}

test("a heat map is saved with its colours, and a surface as it is turned", () =>
  withPage(SAMPLES.game(), async (page) => {
    const save = (name) => saved(page.getByRole("button", { name }).first());
    const map = await save(/heat map of Finish time of alice.* SVG/);
    assert.equal(map.name, "heat-map-of-finish-time-of-alice-s.svg");
    assert.match(map.bytes.toString(), /<image [^>]*href="data:image\/png/);
    const before = await save(/surface.* SVG/);
    assert.match(before.bytes.toString(), />Block size of bob<.*>social optimum</s);
    await press(page.locator(".grid canvas").first(), "ArrowLeft");
    assert.notDeepEqual((await save(/surface.* SVG/)).bytes, before.bytes);
    for (const name of [/heat map.* PNG/, /surface.* PNG/]) {
      const { colours } = await glance(page, (await save(name)).bytes);
      const isGreenish = (red, at) => at % 4 === 0 && colours[at + 1] > red + 30;
      assert.ok(colours.filter(isGreenish).length > 10, `${name} has no colours`);
    }
  }));

test("each table is saved as it is shown, but no name as a formula", () => {
  const names = ["=1+1", '@a,"b"'];
  const scenario = HOURS.replace('"long"', JSON.stringify(names[0])).replace(
    '"short"',
    JSON.stringify(names[1]),
  );
  return withPage(report("run", scenario), async (page) => {
    const tables = await page.locator("main > .table table").all();
    assert.ok(tables.length > 0);
    for (const [index, table] of tables.entries()) {
      const { bytes } = await saved(page.getByRole("button", { name: `Save table ${index + 1} as CSV` }));
      const guarded = (cell) => (names.includes(cell) ? `'${cell}` : cell);
      const rows = parseCsv(new TextDecoder().decode(bytes));
      assert.deepEqual(
        rows,
        (await cellsOf(table)).map((row) => row.map(guarded)),
      );
      assert.deepEqual(
        rows.slice(1).map(([name]) => name),
        names.map(guarded),
      );
    }
  });
});
