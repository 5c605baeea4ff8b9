import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { button, openExample, shows, state, tab } from "./browser";
import { program, scenario } from "./support";

const at = (page: Page, text: string) => shows(page.locator(".sources .current"), text);
const variable = (page: Page, name: string) =>
  page.locator(".variables").getByTitle(new RegExp(`^Change ${name}(,|$)`));

scenario("lines are stepped both ways, and the output goes back too", null, async (page) => {
  await button(page, "Step through").click();
  await at(page, "Hello");
  await page.keyboard.press("F8");
  await at(page, "for (int n");
  await page.keyboard.press("F7");
  await page.keyboard.press("F7");
  await at(page, "int sum = 0");
  await shows(page.locator(".frame"), "sum_of_squares(n = 1)");
  await button(page, "Run until this call returns").click();
  await at(page, "sum_of_squares(n)");
  await tab(page, "Output");
  await button(page, "Continue").click();
  await shows(page.locator(".console"), "5: 55");
  await button(page, "Back to a breakpoint or a watchpoint").click();
  await state(page, "start of history");
  assert.equal(await page.locator(".console").innerText(), "");
});

const COUNTER = '#include <stdio.h>\nint main(void) {\nint x = 1;\nx = x + 1;\nprintf("x is %d\\n", x);\n}';
scenario("changes are marked, and variables, registers and memory can be set", program(COUNTER), async (page) => {
  await page.locator(".sources .cm-lineNumbers").getByText("4", { exact: true }).click();
  await tab(page, "Debug");
  await button(page, "Run").click();
  await at(page, "x = x + 1");
  await page.keyboard.press("F7");
  await shows(page.locator(".variables .changed"), "2");
  const set = async (value: ReturnType<typeof variable>, text: string) => {
    await value.click();
    await page.locator("input.value").fill(text);
    await page.keyboard.press("Enter");
  };
  await set(variable(page, "x"), "x * 10");
  await shows(variable(page, "x"), "20");
  await set(page.getByTitle("Change $t1"), "0xabc");
  await shows(page.locator(".registers .changed"), "00000abc");
  await button(page, "Show the memory of x").click();
  await set(page.locator(".memory").getByText("00000014"), "41");
  await shows(variable(page, "x"), "41");
  await set(variable(page, "x"), "nonsense");
  await shows(page.locator(".notice"), "no `nonsense`");
  await tab(page, "Output");
  await button(page, "Continue").click();
  await shows(page.locator(".console"), "x is 41");
});

scenario("a watchpoint finds a write in the past, and a breakpoint has a condition", null, async (page) => {
  await openExample(page, "Watchpoints");
  await button(page, "Run").click();
  await button(page, "watch s.limit").click();
  await button(page, "Back to a breakpoint or a watchpoint").click();
  await state(page, "is 100, and is about to become 16");
  await at(page, "s.squares[i]");
  await page.getByLabel("Add a breakpoint").fill("9 if i == 2");
  await page.keyboard.press("Enter");
  await shows(page.locator(".point"), "i == 2");
  await button(page, "Back to a breakpoint or a watchpoint").click();
  await shows(variable(page, "i"), /^2$/);
});

scenario("clocks show a stall, both forwardings and a flush, forwards and backwards", null, async (page) => {
  await openExample(page, "Hazards");
  await button(page, "Step through").click();
  await at(page, "numbers");
  const story = page.locator(".story");
  const start = Number(/\d+/.exec(await story.innerText())![0]);
  const stories = [await story.innerText()];
  for (let clock = 1; clock <= 10; clock++) {
    await page.keyboard.press("F2");
    await shows(story, `Clock ${start + clock}.`);
    stories.push(await story.innerText());
  }
  for (const event of [
    /waits in ID for \$t0 \(load-use/,
    /\$t0 forwarded from MEM\/WB/,
    /\$t1 forwarded from EX\/MEM/,
    /is flushed/,
  ]) {
    assert.match(stories.join("\n"), event);
  }
  for (const earlier of stories.slice(0, -1).reverse()) {
    await page.keyboard.press("Shift+F2");
    await shows(story, earlier);
  }
});

scenario("cache sets and the predictor's counters change as the program runs", null, async (page) => {
  await openExample(page, "Cache conflicts");
  await button(page, "Step through").click();
  await page.locator(".cache").waitFor();
  await button(page, "Continue").click();
  await shows(page.locator(".cache .changed"), /b\+0x/);
  await button(page, "Run").click();
  await state(page, "Exited");
  const [slider, end] = [page.getByLabel("Time, in instructions"), await page.locator(".counts").innerText()];
  await slider.fill("100");
  await shows(page.locator(".counts"), /^100 instructions/);
  await slider.press("End");
  await shows(page.locator(".counts"), end);
  await openExample(page, "Branch prediction");
  await button(page, "Run").click();
  await page.locator(".counters :is(.strength-0, .strength-2, .strength-3)").first().waitFor();
});

scenario("typed input is read, and read alike when the run is repeated for its past", null, async (page) => {
  await openExample(page, "Input");
  await button(page, "Run").click();
  for (const [guess, answer] of [
    ["50", "Less"],
    ["37", "Right!"],
  ] as const) {
    await state(page, "Waiting for input");
    await page.keyboard.type(`${guess}\n`);
    await shows(page.locator(".console"), answer);
  }
  await state(page, "status 0");
  const counts = await page.locator(".counts").innerText();
  await tab(page, "Profile");
  await shows(page.frameLocator("iframe").locator("body"), "main");
  assert.equal(await page.locator(".counts").innerText(), counts);
  await tab(page, "Output");
  assert.match(await page.locator(".console").innerText(), /100: 50\nLess: 37\nRight!/);
  await button(page, "Run").click();
  await button(page, "End of input").click();
  await state(page, "status 1");
});

const ECHO = `#include <cpu0/devices.h>
int main(void) { while (!SWITCHES || !KEYBOARD_STATUS) {} LEDS = KEYBOARD_DATA << 8 | SWITCHES; DISPLAY[0][0] = 0x123456; }`;
scenario("the devices are live", program(ECHO, { view: { tab: "Devices" } }), async (page) => {
  await button(page, "Run").click();
  await state(page, "Running");
  await page.getByRole("switch", { name: "Switch 2", exact: true }).click();
  await page.locator("canvas").press("A");
  await page.getByLabel("LEDs: 0x00004104").waitFor();
  await state(page, "Exited");
  const pixel = await page
    .locator("canvas")
    .evaluate((canvas: HTMLCanvasElement) => [...canvas.getContext("2d")!.getImageData(0, 0, 1, 1).data]);
  assert.deepEqual(pixel, [0x12, 0x34, 0x56, 255]);
  const counts = await page.locator(".counts").innerText();
  await tab(page, "Profile");
  await page.locator("iframe").waitFor();
  assert.equal(await page.locator(".counts").innerText(), counts);
});

scenario("the example with interrupts ticks at its set speed", null, async (page) => {
  await openExample(page, "Interrupts");
  await button(page, "Run").click();
  await page.locator(".led.lit").first().waitFor();
  await button(page, "Stop").click();
  await state(page, "Paused");
});

scenario(
  "a failed assertion leads to its line",
  program("#include <assert.h>\nint main(int count) {\nassert(count == 5);\n}"),
  async (page) => {
    await button(page, "Run").click();
    await page.locator(".console").getByRole("button", { name: "main.c:3" }).click();
    await shows(page.locator(".sources .cm-focused .cm-activeLine"), "count == 5");
  },
);

scenario("a finding leads to its line", null, async (page) => {
  await openExample(page, "Use after free");
  await button(page, "Run").click();
  await page.locator(".findings").getByRole("button", { name: "freed.c:10" }).click();
  await shows(page.locator(".sources .cm-focused .cm-activeLine"), "printf");
});
