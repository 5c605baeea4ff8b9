import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import type { Page } from "playwright-core";
import type { Sketch } from "../page/state/workspace";
import { PROGRAMS, button, closeDialog, fragmentOf, launch, serve } from "./browser";

export const [site, browser] = await Promise.all([serve(), launch()]);

export function program(text: string, rest: Partial<Sketch> = {}): Sketch {
  return { files: [{ name: "main.c", text }], ...rest };
}

/**
 * A test in a fresh profile. An uncaught error, or a request to another host, fails it. Tests wait for what they
 * expect, never for a time, and with patience enough for a loaded machine.
 */
export function scenario(name: string, sketch: Sketch | null, work: (page: Page) => Promise<void>): void {
  void test(name, async () => {
    const context = await browser.newContext({ viewport: { width: 1280, height: 720 } });
    const faults: string[] = [];
    context.setDefaultTimeout(Number(process.env.CPU0_PATIENCE ?? 180_000));
    context.on("weberror", (error) => faults.push(String(error.error().stack)));
    context.on(
      "request",
      (request) => /^(blob:|data:|http:\/\/127\.0\.0\.1:)/.test(request.url()) || faults.push(request.url()),
    );
    try {
      const page = await context.newPage();
      await page.goto(site.address + (sketch ? fragmentOf(sketch) : ""));
      await work(page);
      assert.deepEqual(faults, []);
    } finally {
      await context.close();
    }
  });
}

export async function downloaded(page: Page, name: string): Promise<Buffer> {
  await button(page, "Files").click();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.locator("dialog").getByRole("button", { name, exact: true }).click(),
  ]);
  await closeDialog(page);
  return readFileSync(await download.path());
}

export async function upload(page: Page, files: Record<string, Buffer>): Promise<void> {
  await button(page, "Files").click();
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Open from disk…").click()]);
  await chooser.setFiles(Object.entries(files).map(([name, buffer]) => ({ name, buffer, mimeType: "text/plain" })));
}

/** Runs shell commands among the files, with the native programs, and gives the files that are named. */
export function natively(files: Sketch["files"], commands: string, wanted: string[]): Buffer[] {
  const folder = mkdtempSync(join(tmpdir(), "cpu0-workbench-"));
  try {
    for (const { name, text } of files) writeFileSync(join(folder, name), text);
    const env = { ...process.env, PATH: `${PROGRAMS}:/usr/bin:/bin` };
    const { stderr } = spawnSync("sh", ["-c", commands], { cwd: folder, env, encoding: "utf8" });
    assert.doesNotMatch(stderr, /not found|^error/m);
    return wanted.map((name) => readFileSync(join(folder, name)));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
