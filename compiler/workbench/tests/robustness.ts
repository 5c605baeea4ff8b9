import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { button, closeDialog, editor, fragmentOf, replaceText, shows, state, tab } from "./browser";
import { program, scenario, site, upload } from "./support";

async function stillWorks(page: Page): Promise<void> {
  await replaceText(page, "int main(void) { return 9; }");
  await button(page, "Run").click();
  await state(page, "status 9");
}

const ENDLESS = {
  loop: "int main(void) { for (;;) {} }",
  // It dawdles after the first flood, so that Stop comes before the limit on output however late it is.
  output: `#include <stdio.h>
int main(void) { for (int i = 0;; i++) { printf("%d\\n", i); for (int j = 100000; j < i; j++) {} } }`,
};
for (const [name, text] of Object.entries(ENDLESS)) {
  scenario(`an endless ${name} can be stopped`, program(text), async (page) => {
    await button(page, "Run").click();
    await shows(page.locator(".counts"), /\d,\d{3},\d{3} instructions/);
    if (name === "output") await shows(page.locator(".console"), "earlier bytes");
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

const NESTS = {
  sum: (depth: number) => `return c${"+c".repeat(depth)};`,
  calls: (depth: number) => `return ${"main(".repeat(depth)}c${")".repeat(depth)};`,
  choices: (depth: number) => `return ${"c ? 1 : ".repeat(depth)}0;`,
  chain: (depth: number) => `${"if (c == 1) c++; else ".repeat(depth)};`,
  loops: (depth: number) => `${"for (; c;) ".repeat(depth)}c--;`,
};
scenario("nesting builds to the stated depth, and far past it the message names the cause", null, async (page) => {
  const source = (depth: number) =>
    Object.entries(NESTS)
      .map(([name, nest]) => `int ${name}(int c) { ${nest(depth)} }`)
      .join("\n");
  await state(page, "Ready");
  await replaceText(page, `int main();\n${source(200)}\nint main() { return 7; }`);
  await button(page, "Run").click();
  await state(page, "status 7");
  await replaceText(page, `int main(int c) { ${NESTS.sum(8000)} }`);
  await shows(page.locator(".problems"), "nested too deeply for the browser's stack");
  await stillWorks(page);
});

scenario("input past a limit gets a message, and the text stays", null, async (page) => {
  const nested = `int x = ${"-(".repeat(20_000)}1${")".repeat(20_000)};`;
  await replaceText(page, nested);
  await shows(page.locator(".problems"), /nest/);
  await page.reload();
  await shows(editor(page), "int x = -(-(");
  await upload(page, { "large.c": Buffer.alloc(5 << 20, " ") });
  await shows(page.locator("dialog"), "at most 4 MiB");
  await closeDialog(page);
  await stillWorks(page);
});

scenario("a worker that dies or hangs is replaced", program(ENDLESS.loop), async (page) => {
  await state(page, "Ready");
  const runner = async () => {
    // Only the worker that runs the program is asked to hurry.
    const listen =
      "new Promise((hear) => addEventListener('message', ({ data }) => data.path[0] === 'hurry' && hear()))";
    return Promise.any(page.workers().map((worker) => worker.evaluate(listen).then(() => worker)));
  };
  await button(page, "Run").click();
  await state(page, "Running");
  await (
    await runner()
  )
    .evaluate("void addEventListener('message', () => { throw new Error('dead') })")
    .catch(() => {});
  await shows(page.locator(".notice"), "had to be replaced");
  await button(page, "Run").click();
  await state(page, "Running");
  const hanging = await runner();
  const hasHung = page.waitForEvent("console", (message) => message.text() === "hung");
  // This is never answered.
  hanging.evaluate("console.log('hung'); for (;;) {}").catch(() => {});
  await hasHung;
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
    program("", { moment: [0, 0], deeds: [{ furthest: 0, time: 0, frame: 0, order: { command: "continue" } }] }),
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
