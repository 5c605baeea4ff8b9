import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { button, editor, fragmentOf, replaceText, shows, state, tab } from "./browser";
import { program, scenario, site, upload } from "./support";

async function stillWorks(page: Page): Promise<void> {
  await replaceText(page, "int main(void) { return 9; }");
  await button(page, "Run").click();
  await state(page, "status 9");
}

const ENDLESS = {
  loop: "int main(void) { for (;;) {} }",
  output: '#include <stdio.h>\nint main(void) { for (int i = 0;; i++) printf("%d\\n", i); }',
};
for (const [name, text] of Object.entries(ENDLESS)) {
  scenario(`an endless ${name} can be stopped`, program(text), async (page) => {
    await button(page, "Run").click();
    await shows(page.locator(".counts"), /\d,\d{3},\d{3} instructions/);
    await button(page, "Stop").click();
    await state(page, "Paused");
    assert.ok((await page.locator(".console").innerText()).length < 40_000);
    await stillWorks(page);
  });
}

scenario(
  "a step over an endless call can be stopped",
  program("void f(void) { for (;;) {} }\nint main(void) {\nf();\n}"),
  async (page) => {
    await button(page, "Step through").click();
    await state(page, "Paused");
    await page.keyboard.press("F8");
    await shows(page.locator(".counts"), /\d{3},\d{3} instructions/);
    await button(page, "Stop").click();
    await shows(page.locator(".frame"), "f()");
  },
);

scenario(
  "runaway recursion is a finding",
  program("int f(int n) { return f(n + 1) + 1; }\nint main(void) { return f(0); }"),
  async (page) => {
    await button(page, "Run").click();
    await shows(page.locator(".findings"), "stack-overflow");
    await tab(page, "Debug");
    await shows(page.locator(".calls"), /and \d{3},\d{3} more/);
    await stillWorks(page);
  },
);

scenario("input past a limit gets a message, and the text stays", null, async (page) => {
  const nested = `int x = ${"-(".repeat(20_000)}1${")".repeat(20_000)};`;
  await replaceText(page, nested);
  await shows(page.locator(".problems"), /nest/);
  await page.reload();
  await shows(editor(page), "int x = -(-(");
  await upload(page, { "large.c": Buffer.alloc(5 << 20, " ") });
  await shows(page.locator("dialog"), "at most 4 MiB");
  await page.keyboard.press("Escape");
  await stillWorks(page);
});

scenario("a worker that dies or hangs is replaced", program(ENDLESS.loop), async (page) => {
  await state(page, "Ready");
  // The builder's worker is the first.
  const runner = () => page.workers().at(-1)!;
  await button(page, "Run").click();
  await state(page, "Running");
  await runner().evaluate("setTimeout(() => { throw new Error('dead') })");
  await shows(page.locator(".notice"), "had to be replaced");
  await button(page, "Run").click();
  await state(page, "Running");
  await runner().evaluate("setTimeout(() => { for (;;) {} })");
  await button(page, "Stop").click();
  await shows(page.locator(".notice"), "did not answer");
  await stillWorks(page);
});

scenario("a damaged link gets a message, and leaves the work alone", null, async (page) => {
  await replaceText(page, "// mine");
  const whole = fragmentOf(program("int main(void) { return 0; }"));
  const wrong = [
    { files: [] },
    { files: [{ name: "../x.c", text: "" }] },
    program("", { options: { level: "-O9" as "-O2" } }),
    program(" ".repeat(20 << 20)),
  ];
  for (const fragment of [
    whole.slice(0, -9),
    `${whole.slice(0, 30)}AAA${whole.slice(33)}`,
    "#1.%",
    "#x",
    "#2.abc",
    ...wrong.map(fragmentOf),
  ]) {
    await page.goto(site.address + fragment);
    await shows(page.locator(".notice"), fragment.startsWith("#2.") ? "newer" : "damaged");
    await button(page, "Dismiss").click();
  }
  await shows(editor(page), "// mine");
});

const MARKUP = "</script><img id=planted src=x>";
const PLANTED = program(
  `#include <stdio.h>\n#warning ${MARKUP}\nchar text[] = "${MARKUP}";\nint main(void) { puts(text); }`,
  {
    view: { memory: MARKUP, expressions: [MARKUP], passes: MARKUP, profile: MARKUP },
  },
);
scenario("a program's text and output, and a link's contents, stay text", PLANTED, async (page) => {
  await button(page, "Run").click();
  await shows(page.locator(".console"), MARKUP);
  await shows(page.locator(".problems"), MARKUP);
  for (const [name, sign] of Object.entries({ Debug: ".variables", Passes: "iframe", Profile: "iframe" })) {
    await tab(page, name);
    await page.locator(sign).waitFor();
    if (sign === "iframe") await shows(page.frameLocator("iframe").locator("body"), "main");
    for (const frame of page.frames()) assert.equal(await frame.locator("#planted").count(), 0);
  }
});
