// A back end's output is checked against its source. `results` holds the finding to the command line's.

import assert from "node:assert/strict";
import { EXAMPLES } from "../examples";
import { button, closeDialog, openExample, replaceText, shows, state, tab } from "./browser";
import { natively, scenario, upload } from "./support";

const TITLE = "A back end's bug";
const { files } = EXAMPLES.find(({ title }) => title === TITLE)!.sketch;
const textOf = (name: string): string => files.find((file) => file.name === name)!.text;

scenario("the wrong instruction is marked until it is mended, also in a followed run", null, async (page) => {
  await openExample(page, TITLE);
  await button(page, "Run").click();
  await shows(page.locator(".findings"), /fault \[wrong-value\][^]*distance\.s:11[^]*distance\.ll:\d+/);
  await shows(page.locator('.sources [data-badge="suspect 1"]'), "$up:");
  await button(page, /distance\.ll:\d+/).click();
  await page.locator('.sources [data-badge="differs"]').waitFor();

  await tab(page, "distance.s");
  await button(page, "Step through").click();
  await shows(page.locator(".docked .findings"), "wrong-value");
  await tab(page, "Output");
  await tab(page, "distance.s");
  await shows(page.locator('.sources [data-badge="suspect 1"]'), "$up:");

  await replaceText(
    page,
    textOf("distance.s").replace("$up:    subu    $2, $4, $5", () => "$up: subu $2, $5, $4"),
  );
  await page.locator(".sources .suspect").first().waitFor({ state: "detached" });
  await button(page, "Run").click();
  await state(page, "Exited with status 0");
  await page.locator(".verdict.good").waitFor();
});

scenario("an object that is opened with its source is checked against it", null, async (page) => {
  const [object] = natively(files, "cpu0cc -c distance.s", ["distance.o"]);
  const [source, main] = [Buffer.from(textOf("distance.ll")), Buffer.from(textOf("walk.c"))];
  await upload(page, { "distance.o": object!, "distance.ll": source, "walk.c": main });
  await tab(page, "distance.o");
  await button(page, "Run").click();
  await shows(page.locator(".findings"), /wrong-value[^]*suspect 1: distance\+0x18[^]*subu/);

  await page.reload();
  await button(page, "Options").click();
  assert.equal(await page.getByLabel("Check against").inputValue(), "distance.ll");
  await page.getByLabel("Check against").selectOption("");
  await closeDialog(page);
  await state(page, "The program has errors");
});
