// Every result equals the command line's, under the very commands that the page shows.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { EXAMPLES } from "../examples";
import * as engines from "../generated/engines.js";
import { INSTRUCTIONS } from "../page/editor/instructions";
import type { Vocabulary } from "../page/engines/protocol";
import type { Sketch } from "../page/state/workspace";
import { SITE, button, closeDialog, downloadBytes, fragmentOf, shows, state, tab } from "./browser";
import mixed from "./mixed.c";
import { downloaded, natively, program, scenario, site, upload } from "./support";

const ENDED = /Exited|fault/;

async function compare(page: Page, sketch: Sketch): Promise<void> {
  await button(page, "Options").click();
  const commands = await page.locator(".commands").innerText();
  await closeDialog(page);
  const files = [...sketch.files, { name: "input.txt", text: sketch.launch?.input ?? "" }];
  const script = `${commands.replace("--stats", "--json=run.json")} > output`;
  const [executable, output, json] = natively(files, script, ["a.out", "output", "run.json"]);
  assert.ok((await downloaded(page, "ELF executable")).equals(executable!), "the executables differ");
  assert.equal(String(await downloaded(page, "Output")), String(output));
  assert.deepEqual(JSON.parse(String(await downloaded(page, "Statistics, as JSON"))), JSON.parse(String(json)));
}

const OPTIONS: Sketch["options"][] = [
  { level: "-O2", checksAll: true },
  { level: "-Os", cpu: "cpu032I", allocator: "fifo", machine: "cached", flags: "-EL" },
];
for (const options of OPTIONS) {
  const sketch = program(mixed, { options });
  scenario(
    `a program gives the native results with ${JSON.stringify(options)}, fast and followed`,
    sketch,
    async (page) => {
      await button(page, "Run").click();
      await state(page, ENDED);
      await compare(page, sketch);
      await tab(page, "Profile");
      await page.locator("iframe").waitFor();
      await compare(page, sketch);
    },
  );
}

scenario("every example builds cleanly, and gives the native results", null, async (page) => {
  // Interrupts never ends, and has a test of its own.
  for (const { title, sketch: example } of EXAMPLES.filter(({ title }) => title !== "Interrupts")) {
    const launch = { ...example.launch, arguments: "one 'and two'", input: "50 37\n" };
    const sketch = { ...example, breakpoints: [], view: {}, launch };
    await page.goto(site.address + fragmentOf(sketch));
    await tab(page, sketch.files[0]!.name);
    await state(page, "Ready");
    await button(page, "Run").click();
    await state(page, ENDED);
    assert.equal(await page.locator(".sources > .problems").innerText(), "", title);
    await compare(page, sketch);
  }
});

scenario(
  "the compiler's other products are the native ones, and ELF and hex files open",
  program(mixed),
  async (page) => {
    const kinds = { "Hex image": "--emit=hex", Assembly: "-S", IR: "--emit=ir", "LLVM IR": "--emit=llvm" };
    for (const [name, flag] of Object.entries(kinds)) {
      const [native] = natively(program(mixed).files, `cpu0cc ${flag} main.c -o product`, ["product"]);
      assert.equal(String(await downloaded(page, name)), String(native), name);
    }
    const script = "cpu0cc main.c -o x.elf; cpu0cc main.c --emit=hex -o x.hex; cpu0sim x.elf > output";
    const [elf, hex, output] = natively(program(mixed).files, script, ["x.elf", "x.hex", "output"]);
    for (const [name, contents] of Object.entries({ "x.elf": elf!, "x.hex": hex! })) {
      await upload(page, { [name]: contents });
      await tab(page, name);
      await button(page, "Run").click();
      await shows(page.locator(".console"), String(output).trim());
    }
  },
);

const SORT = EXAMPLES.find(({ title }) => title.includes("against"))!.sketch;
scenario("a comparison shows the native cycles of both sides", SORT, async (page) => {
  const script = "for level in 0 2; do cpu0cc -g -O$level sort.c; cpu0sim a.out --json=$level.json; done";
  const cycles = natively(SORT.files, script, ["0.json", "2.json"]).map(
    (json) => (JSON.parse(String(json)) as { cycles: number }).cycles,
  );
  await shows(page.locator(".figures tr"), `Cycles${cycles.map((count) => count.toLocaleString("en-US")).join("")}`);
  await shows(page.locator("legend"), /B: differs in level\s*$/);
  await page.locator("header").getByLabel("Machine").selectOption("embedded");
  await shows(page.locator("legend"), "B: differs in level and machine");
});

void test("every instruction has help", () => {
  engines.initSync({ module: readFileSync("generated/engines_bg.wasm") });
  const { instructions } = JSON.parse(engines.vocabulary()) as Vocabulary;
  assert.ok(instructions.includes("addiu"));
  assert.deepEqual(
    instructions.filter((name) => !INSTRUCTIONS.has(name)),
    [],
  );
});

void test("the licences are those of the page's libraries and of the engines' crates", () => {
  const text = readFileSync(`${SITE}/licences.txt`, "utf8");
  for (const name of [/^preact \(MIT\)$/m, /^minijinja v.* \(Apache-2.0\)$/m, /^gimli v/m]) assert.match(text, name);
});

void test("the download is at most 3 MB", () => {
  assert.ok(downloadBytes() <= 3e6, `${downloadBytes()} bytes`);
});
