import assert from "node:assert/strict";
import { unzipSync } from "fflate";
import { button, editor, openExample, replaceText, serve, shows, state, tab } from "./browser";
import { downloaded, program, scenario, site, upload } from "./support";

scenario("errors appear in place in each language, and go when they are mended", null, async (page) => {
  await replaceText(page, 'int main(void) { "é"; return missing; }');
  await shows(page.locator(".cm-lintRange-error"), /^missing$/);
  await replaceText(page, "int main(void) { return 0; }");
  await state(page, "Ready");
  await page.locator(".cm-lintRange-error").waitFor({ state: "detached" });
  for (const [name, text] of Object.entries({
    "a.s": "\nadu $2, $3",
    "a.ir": "version 1\nwrong",
    "a.ll": "\ndefine wrong",
  })) {
    await upload(page, { [name]: Buffer.from(text) });
    await shows(page.locator(".problems"), `${name}:2`);
    await page.locator(".cm-lintRange-error, .cm-lintPoint").first().waitFor({ state: "attached" });
  }
});

scenario(
  "files are added, included, renamed and downloaded",
  program('#include "n.h"\nint main(void) { return N; }'),
  async (page) => {
    await button(page, "New file").click();
    await page.getByLabel("Name", { exact: true }).fill("main.c");
    await shows(page.locator("dialog"), "already");
    await page.getByLabel("Name", { exact: true }).fill("m.h");
    await page.keyboard.press("Enter");
    await replaceText(page, "#define N 7");
    await button(page, "Rename or delete").click();
    await page.getByLabel("Name", { exact: true }).fill("n.h");
    await page.keyboard.press("Enter");
    await button(page, "Run").click();
    await state(page, "status 7");
    assert.deepEqual(Object.keys(unzipSync(await downloaded(page, "All, as a zip file"))), ["main.c", "n.h"]);
  },
);

scenario("a file opens in any encoding", null, async (page) => {
  const text = '\ufeff#include <stdio.h>\r\nint main(void) { puts("é€"); }\r\n';
  for (const encoding of ["utf16le", "utf8"] as const) {
    await upload(page, { [`my ${encoding}.c`]: Buffer.from(text, encoding) });
    await tab(page, `my_${encoding}.c`);
    await button(page, "Run").click();
    await shows(page.locator(".console"), "é€");
  }
});

scenario("a machine file is edited with errors in place", null, async (page) => {
  await button(page, "Options").click();
  await button(page, "Edit this machine as a file").click();
  await replaceText(page, "version = 1\n[pipeline]\nforwarding = 3");
  await shows(page.locator(".problems"), "machine.toml:3");
});

scenario("an instruction has help, for the pointer and for the keyboard", null, async (page) => {
  await openExample(page, "Assembly");
  await editor(page).getByText("addu", { exact: true }).hover();
  await shows(page.locator(".cm-tooltip"), "ra = rb + rc");
  await editor(page).getByText("bne", { exact: true }).click();
  await page.keyboard.press("F1");
  await shows(page.locator(".notice"), "Jumps if ra != rb");
});

scenario("source and assembly are linked both ways", null, async (page) => {
  await tab(page, "Assembly");
  await editor(page).getByText("sum += i * i").click();
  await shows(page.locator(".listing .chosen"), "mul");
  await page.locator(".listing .cm-line", { hasText: "# line 6" }).click();
  await shows(page.locator(".sources .cm-activeLine"), "int sum = 0");
});

scenario("the passes are shown, and follow an edit", null, async (page) => {
  await tab(page, "Passes");
  await shows(page.frameLocator("iframe").locator("body"), "sum_of_squares");
  await replaceText(page, "int main(void) { int freshly_named = 3; return freshly_named; }");
  await shows(page.frameLocator("iframe").locator("body"), "freshly_named");
});

scenario("the passes share the editor's line and theme, and keep their view over an edit", null, async (page) => {
  await tab(page, "Passes");
  const frame = page.frameLocator("iframe");
  await frame.locator("#code").waitFor();
  await editor(page).getByText("sum += i * i").click();
  await shows(frame.locator("#code .chosen"), "mul");
  await frame.locator("#code [data-line$=':6']:visible").first().click();
  await shows(page.locator(".sources .cm-activeLine"), "int sum = 0");
  await button(page, "Dark colours").click();
  await frame.locator("html[data-theme=dark]").waitFor();
  await frame.getByRole("tab", { name: "Registers" }).click();
  await replaceText(page, "int renamed(void) { return 3; }");
  await shows(frame.locator("body"), "renamed");
  await frame.getByRole("tab", { name: "Registers", selected: true }).waitFor();
});

scenario("work survives a reload, a second tab and an example", null, async (page) => {
  await replaceText(page, "// first");
  await page.reload();
  await shows(editor(page), "// first");
  const other = await page.context().newPage();
  await other.goto(site.address);
  await shows(editor(other), "// first");
  await replaceText(other, "// theirs");
  await page.waitForFunction(() => JSON.stringify(localStorage).includes("// theirs"), null, { polling: 100 });
  await replaceText(page, "// ours");
  for (const [each, text] of [
    [other, "// theirs"],
    [page, "// ours"],
  ] as const) {
    await each.reload();
    await shows(editor(each), text);
  }
  await other.close();
  await openExample(page, "Spills");
  const kept = [];
  for (const index of [0, 1]) {
    await button(page, "Files").click();
    await page.locator(".draft .link").nth(index).click();
    await shows(editor(page), kept[0] === "// ours" ? "// theirs" : kept[0] ? "// ours" : /ours|theirs/);
    kept.push(await editor(page).innerText());
  }
  assert.deepEqual(kept.sort(), ["// ours", "// theirs"]);
});

scenario("a link carries files, options, breakpoints, view and moment", null, async (page) => {
  await openExample(page, "Recursion");
  await page.getByLabel("Machine").selectOption("embedded");
  await button(page, "Run").click();
  await state(page, "breakpoint");
  const counts = await page.locator(".counts").innerText();
  await button(page, "Share").click();
  const link = await page.getByLabel("Link").inputValue();
  await page.evaluate(() => (localStorage.clear(), sessionStorage.clear()));
  const other = await page.context().newPage();
  await other.goto(link);
  await shows(other.locator(".counts"), counts);
  await shows(other.locator(".frame"), "factorial(n = 1)");
  assert.equal(await other.locator(".breakpoint").count(), 1);
  assert.equal(await other.getByLabel("Machine").inputValue(), "embedded");
});

const ASKING = `#include <stdio.h>
#include <cpu0/devices.h>
int total;
void add(int n) {
  total += n;
}
int main(void) {
  int n, bias = 0;
  scanf("%d", &n);
  add(n);
  printf("%d %d %u\\n", total, bias, SWITCHES);
}`;
const ASKED = program(ASKING, { breakpoints: [{ file: "main.c", line: 5 }], view: { tab: "Debug" } });
scenario("a link repeats what was typed, changed, switched and watched, unless told not to", ASKED, async (page) => {
  const setBias = async (text: string, value: string) => {
    await page
      .locator(".variables")
      .getByTitle(/^Change bias/)
      .click();
    await page.locator("input.value").fill(text);
    await page.keyboard.press("Enter");
    await shows(page.locator(".variables .value"), value);
  };
  await button(page, "Run").click();
  await page.getByLabel("Input of the program").fill("22");
  await page.keyboard.press("Enter");
  await state(page, "At a breakpoint");
  // A change before the read gives up the future in which that was typed.
  await button(page, "Back to this call").click();
  await shows(page.locator(".sources .current"), "add(n)");
  for (const key of ["Shift+F8", "Shift+F8"]) await page.keyboard.press(key);
  await shows(page.locator(".sources .current"), "scanf");
  await setBias("500", "500");
  await button(page, "Continue").click();
  await state(page, "At a breakpoint");
  await page.locator(".frame", { hasText: "main()" }).click();
  await setBias("bias + 77", "577");
  await button(page, "watch total").click();
  await tab(page, "Devices");
  await page.getByRole("switch", { name: "Switch 2", exact: true }).click();
  await tab(page, "Debug");
  await button(page, "Continue").click();
  await state(page, /22/);
  const counts = await page.locator(".counts").innerText();
  await button(page, "Share").click();
  const whole = await page.getByLabel("Link").inputValue();
  await page.getByLabel("Include the run").uncheck();
  const bare = await page.getByLabel("Link").inputValue();

  const other = await page.context().newPage();
  await other.goto(whole);
  await shows(other.locator(".counts"), counts);
  await shows(other.locator(".point"), "total");
  await button(other, "Continue").click();
  await shows(other.locator(".console"), "22 577 4");
  await other.goto(bare);
  await state(other, "Ready");
});

scenario("the site works once its server is gone", null, async (page) => {
  const own = await serve();
  try {
    await page.goto(own.address);
    await page.waitForFunction(() => navigator.serviceWorker.controller !== null);
  } finally {
    own.close();
  }
  await page.goto(`${own.address}index.html`);
  await button(page, "Run").click();
  await shows(page.locator(".console"), "5: 55");
});
