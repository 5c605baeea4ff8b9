// Measures the workbench's four figures in headless Chromium, and fails if one misses its bound.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { PROGRAMS, downloadBytes, editor, fragmentOf, launch, serve, state } from "../tests/browser";

const ROUNDS = 5;
const [site, browser] = await Promise.all([serve(), launch()]);

const SIEVE = `char composite[100000];
int main(void) {
    int count = 0;
    for (int round = 0; round < 50; round++) {
        for (int i = 0; i < 100000; i++) composite[i] = round == 100;
        for (int i = 2; i < 100000; i++)
            if (!composite[i]) {
                count += i % 7;
                for (int j = 2 * i; j < 100000; j += i) composite[j] = 1;
            }
    }
    return count == 0;
}`;

/** 300 lines: 29 functions with loops and branches, and a `main` that prints what they give. */
function longProgram(): string {
  const numbers = Array.from({ length: 29 }, (_, number) => number);
  const functions = numbers.map(
    (n) => `int f${n}(int count) {\n  int sum = ${n};\n  for (int i = 0; i < count; i++) {\n    if (a[i] & ${n + 1})
      sum += a[i] * ${n + 3};\n    else\n      a[i] = sum >> ${n % 5};\n  }\n  return sum;\n}`,
  );
  const table = `int (*table[])(int) = {${numbers.map((n) => `f${n}`).join(", ")}};`;
  const main =
    'int main(void) {\n  int total = 0;\n  for (int i = 0; i < 29; i++)\n    total += table[i](64);\n  printf("%d\\n", total);\n  return 0;\n}';
  return ["#include <stdio.h>", "int a[64];", ...functions, table, main].join("\n");
}

async function median(measure: () => Promise<number>): Promise<number> {
  const all = [];
  for (let round = 0; round < ROUNDS; round++) all.push(await measure());
  return all.sort((one, other) => one - other)[ROUNDS >> 1]!;
}

/** In a new profile, with nothing cached. */
async function visit<T>(fragment: string, work: (page: Page) => Promise<T>): Promise<T> {
  const page = await browser.newPage();
  await page.goto(site.address + fragment, { waitUntil: "commit" });
  return work(page).finally(() => page.close());
}

/** Presses Run, and gives the page's clock then and when the program has exited. */
async function timeRun(page: Page): Promise<[number, number]> {
  await page.locator(".run").waitFor({ state: "attached" });
  return page.evaluate(async (): Promise<[number, number]> => {
    const start = performance.now();
    document.querySelector<HTMLElement>(".run")!.click();
    do await new Promise((resolve) => setTimeout(resolve, 5));
    while (!document.querySelector(".state")!.textContent.startsWith("Exited"));
    return [start, performance.now()];
  });
}

/** Each edit changes the size of the code, which the caption tells. */
async function timeEdits(page: Page): Promise<number> {
  await state(page, "Ready");
  await editor(page).getByText("int sum = 0;").click();
  await page.keyboard.press("End");
  let edits = 0;
  return median(() =>
    page.evaluate(async (text) => {
      const caption = (): string => document.querySelector(".caption")!.textContent;
      const [before, start] = [caption(), performance.now()];
      document.execCommand("insertText", false, text);
      while (caption() === before) await new Promise(requestAnimationFrame);
      return performance.now() - start;
    }, ` a[${++edits}] += count;`),
  );
}

async function speedRatio(): Promise<number> {
  const folder = mkdtempSync(join(tmpdir(), "cpu0-workbench-"));
  writeFileSync(join(folder, "sieve.c"), SIEVE);
  execFileSync(join(PROGRAMS, "cpu0cc"), ["-O2", "sieve.c"], { cwd: folder });
  const native = await median(() => {
    const start = performance.now();
    execFileSync(join(PROGRAMS, "cpu0sim"), ["a.out", "--engine=interpreter"], { cwd: folder });
    return Promise.resolve(performance.now() - start);
  });
  rmSync(folder, { recursive: true });
  const sketch = { files: [{ name: "sieve.c", text: SIEVE }], options: { level: "-O2" } };
  const [ours, counts] = await visit(fragmentOf(sketch), async (page) => {
    await state(page, "Ready");
    const time = await median(() => timeRun(page).then(([start, end]) => end - start));
    return [time, await page.locator(".counts").innerText()] as const;
  });
  console.log(`${counts}: ${ours.toFixed(0)} ms here, and ${native.toFixed(0)} ms natively`);
  return native / ours;
}

const long = { files: [{ name: "long.c", text: longProgram() }], options: { level: "-O2" }, view: { tab: "Assembly" } };
const figures: [name: string, value: number, bound: "at most" | "at least", limit: number][] = [
  ["Download, compressed, in MB", downloadBytes() / 1e6, "at most", 3],
  [
    "From opening to output, in s",
    (await median(() => visit("", async (page) => (await timeRun(page))[1]))) / 1000,
    "at most",
    2,
  ],
  ["From an edit to assembly, in ms", await visit(fragmentOf(long), timeEdits), "at most", 200],
  ["Speed against the native interpreter", await speedRatio(), "at least", 0.5],
];
for (const [name, value, bound, limit] of figures) {
  const isMet = bound === "at most" ? value <= limit : value >= limit;
  console.log(`${name.padEnd(38)} ${value.toPrecision(3).padStart(6)}   ${bound} ${limit}${isMet ? "" : ": MISSED"}`);
  if (!isMet) process.exitCode = 1;
}
site.close();
await browser.close();
