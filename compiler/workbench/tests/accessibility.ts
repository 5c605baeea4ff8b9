import assert from "node:assert/strict";
import axe from "axe-core";
import type { Page } from "playwright-core";
import { button, closeDialog, editor, shows, state, tab } from "./browser";
import { program, scenario } from "./support";

/** Also looks inside an embedded page, and for anything that sticks out of the window. */
async function audit(page: Page, what: string): Promise<string[]> {
  const found = [];
  for (const frame of page.frames()) {
    if (await frame.evaluate("typeof axe === 'undefined'")) await frame.evaluate(axe.source);
    const { violations } = await frame.evaluate<axe.AxeResults>(
      "axe.run({ iframes: false, resultTypes: ['violations'] })",
    );
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    found.push(
      ...serious.map(({ id, nodes }) => `${what}: ${id}: ${nodes[0]?.html.slice(0, 200)} ${nodes[0]?.failureSummary}`),
    );
  }
  const fits = await page.evaluate(
    () => document.body.scrollWidth <= innerWidth && document.body.scrollHeight <= innerHeight,
  );
  return fits ? found : [...found, `${what} does not fit`];
}

const TEXT =
  "#warning a message\nint a[4];\nint main(void) {\nfor (int i = 0; i < 4; i++)\na[i] = i;\nreturn *(int *)0;\n}";
const SIGNS = {
  Output: ".console",
  Assembly: ".listing",
  Passes: "iframe",
  Compare: ".figures",
  Debug: ".variables",
  Pipeline: ".datapath",
  Caches: ".cache",
  Devices: "canvas",
  Profile: "iframe",
};

for (const colorScheme of ["light", "dark"] as const) {
  const sketch = program(TEXT, { options: { machine: "embedded" }, breakpoints: [{ file: "main.c", line: 5 }] });
  scenario(`axe-core finds nothing serious in ${colorScheme} colours`, sketch, async (page) => {
    await page.emulateMedia({ colorScheme });
    await state(page, "Ready");
    const found = await audit(page, "the start");
    await button(page, "Run").click();
    await state(page, "breakpoint");
    for (const [name, sign] of Object.entries(SIGNS)) {
      await tab(page, name);
      await page.locator(sign).first().waitFor();
      if (sign === "iframe") await shows(page.frameLocator("iframe").locator("body"), "main");
      found.push(...(await audit(page, name)));
    }
    for (const name of [/^Options/, "Examples", "Files", "Share", "Help", "New file"]) {
      await button(page, name).click();
      await page.locator(name === "Share" ? "dialog input[readonly]" : "dialog[open]").waitFor();
      found.push(...(await audit(page, String(name))));
      await closeDialog(page);
    }
    assert.deepEqual(found, []);
  });
}

scenario("the keyboard alone sets a breakpoint, runs, leaves the editor and changes the view", null, async (page) => {
  await editor(page).focus();
  for (const key of [...Array<string>(7).fill("ArrowDown"), "F9", "Control+Enter"]) await page.keyboard.press(key);
  await shows(page.locator(".sources .current"), "sum += i * i");
  for (const key of ["Escape", "Tab", "Tab", ...Array<string>(4).fill("ArrowRight")]) await page.keyboard.press(key);
  await shows(page.locator(".frame"), "sum_of_squares(n = 1)");
});
