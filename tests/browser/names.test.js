// Names from a scenario stay text.

import assert from "node:assert/strict";
import { test } from "node:test";
import { press, report, tooltip, withPage } from "./browser.js";

const USER = `</script><img src=x onerror=alert(1)>`;
const RIVAL = `"'><!--<script>&amp;`;
const HOST = `</svg><img src=y onerror="alert(2)">`;
const TASK = `<b>\\u003c</b>`;
const [user, rival, host, task] = [USER, RIVAL, HOST, TASK].map((name) => JSON.stringify(name));

const RUN = `
hosts = [{ name = ${host} }]
users = [{ name = ${user}, workload = { kind = "tasks", tasks = [{ id = ${task}, work = "1 Gflop" }] } }]
`;
const GAME = `
hosts = [{ name = ${host}, count = 2 }]
users = [
  { name = ${user}, workload = { kind = "matmul", size = 200 } },
  { name = ${rival}, workload = { kind = "matmul", size = 200 } },
]
game = { strategies = [50, 100] }
`;

async function assertNoMarkupFromNames(page) {
  assert.equal(await page.locator("img, b").count(), 0);
  assert.equal(await page.locator('script:not([type="application/json"])').count(), 1);
}

test("in the page of a run", () =>
  withPage(report("run", RUN), async (page) => {
    assert.equal((await page.locator(".player .legend li").first().textContent()).trim(), USER);
    await press(page.locator(".player canvas"), "n");
    const [title, ...details] = await tooltip(page);
    assert.ok(title.includes(TASK), title);
    assert.deepEqual(details.slice(0, 2), [`User ${USER}`, `1 core on ${HOST}`]);
    await assertNoMarkupFromNames(page);
  }));

test("in the page of a game", () =>
  withPage(report("game", GAME), async (page) => {
    await press(page.locator(".heat-map").first(), "ArrowUp");
    for (const text of [(await tooltip(page)).join(), await page.locator("main").innerText()]) {
      assert.ok(text.includes(USER) && text.includes(RIVAL), text);
    }
    await assertNoMarkupFromNames(page);
  }));

test("the security policy allows no address and no script but the page's own", () =>
  withPage(report("run", RUN), async (page) => {
    const policy = await page
      .locator('head meta[http-equiv="Content-Security-Policy"]')
      .getAttribute("content");
    assert.match(policy, /^default-src 'none';/);
    for (const source of policy.split("; ").flatMap((directive) => directive.split(" ").slice(1))) {
      assert.match(source, /^('none'|'sha256-[\w+/=]+'|data:)$/);
    }
  }));
