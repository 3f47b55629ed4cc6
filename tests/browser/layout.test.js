// The page of each study on a phone and on paper.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { withPage } from "./browser.js";
import { SAMPLES } from "./samples.js";

const PHONE = { width: 390, height: 800 };

/** The size on the screen of each text of the pictures on view. */
function textSizes(page) {
  return page.locator("main svg text").evaluateAll((texts) =>
    texts
      .filter((text) => text.checkVisibility() && text.getBoundingClientRect().width > 0)
      .map((text) => {
        const { a, b } = text.getScreenCTM();
        return Math.hypot(a, b) * text.getAttribute("font-size");
      }),
  );
}

/** The texts of the cells and labels that reach beyond the screen. */
function beyondTheEdge(page) {
  return page
    .locator("main :is(td, th, text)")
    .evaluateAll((all) =>
      all.filter((it) => it.getBoundingClientRect().right > innerWidth).map((it) => it.textContent),
    );
}

/** How often each word and number occurs. The text of a PDF does not keep all spaces. */
function wordCounts(text) {
  const counts = new Map();
  for (const word of text.match(/\d+|\p{L}+/gu)) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}

for (const [kind, make] of Object.entries(SAMPLES)) {
  test(`${kind} fits a phone, and loses no cell on A4`, () =>
    withPage(make(), async (page) => {
      const cells = (await page.locator("td").allTextContents()).join(" ").trim();
      const pdf = await page.pdf({ format: "A4", margin: { left: "15mm", right: "15mm" } });
      const printed = wordCounts(execFileSync("pdftotext", ["-layout", "-", "-"], { input: pdf }).toString());
      assert.notEqual(cells, "");
      for (const [word, count] of wordCounts(cells)) assert.ok(printed.get(word) >= count, word);

      await page.setViewportSize(PHONE);
      await page.evaluate(() => new Promise(requestAnimationFrame));
      const sizes = await textSizes(page);
      assert.ok(sizes.length > 0 && Math.min(...sizes) >= 8, `${Math.min(...sizes)} px`);
      assert.deepEqual(await beyondTheEdge(page), []);
    }));
}
