// A real Chromium, and the built site in a subfolder of a server of our own.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join, resolve } from "node:path";
import { deflateSync, gzipSync } from "node:zlib";
import { type Browser, type Locator, type Page, chromium } from "playwright-core";
import sirv from "sirv";
import type { Sketch } from "../page/state/workspace";

export const SITE = resolve(process.env.CPU0_SITE ?? "generated/site");
/** The folder of the native `cpu0cc` and `cpu0sim`. */
export const PROGRAMS = resolve(process.env.CPU0_PROGRAMS ?? "../../target/release");
const SUBFOLDER = "/a/course";

export async function serve(): Promise<{ address: string; close: () => void }> {
  const files = sirv(SITE, { dev: true });
  const server = createServer((request, response) => {
    if (!request.url?.startsWith(`${SUBFOLDER}/`)) return void response.writeHead(404).end();
    request.url = request.url.slice(SUBFOLDER.length);
    files(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}${SUBFOLDER}/`;
  return { address, close: () => server.close().closeAllConnections() };
}

/** Of every file of the site, compressed. */
export function downloadBytes(): number {
  return readdirSync(SITE).reduce((sum, name) => sum + gzipSync(readFileSync(join(SITE, name))).length, 0);
}

export function launch(): Promise<Browser> {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

export function fragmentOf(sketch: Sketch | object): string {
  return `#1.${deflateSync(JSON.stringify({ version: 1, ...sketch })).toString("base64url")}`;
}

export const button = (page: Page, name: string | RegExp): Locator => page.getByRole("button", { name, exact: true });
export const tab = (page: Page, name: string): Promise<void> => page.getByRole("tab", { name, exact: true }).click();
export const editor = (page: Page): Locator => page.locator(".sources .cm-content");
export const shows = (where: Locator, text: string | RegExp): Promise<void> =>
  where.filter({ hasText: text }).first().waitFor();
export const state = (page: Page, text: string | RegExp): Promise<void> => shows(page.locator(".state"), text);

export async function replaceText(page: Page, text: string): Promise<void> {
  await editor(page).click();
  await page.keyboard.press("Control+a");
  await page.keyboard.insertText(text);
}

/** The browser tells the page of the closing only at a later frame. */
export async function closeDialog(page: Page): Promise<void> {
  await page.keyboard.press("Escape");
  await page.locator("dialog").waitFor({ state: "detached" });
}

export async function openExample(page: Page, title: string): Promise<void> {
  await button(page, "Examples").click();
  await page.locator(".gallery b").getByText(title, { exact: true }).click();
  await page.locator("dialog").waitFor({ state: "detached" });
}
