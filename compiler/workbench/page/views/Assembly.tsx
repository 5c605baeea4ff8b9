import type { JSX } from "preact";
import { Code } from "../editor/Code";
import { built, listing } from "../state/builder";
import { canGoOn, motion, snapshot } from "../state/runner";
import { counted } from "./format";
import { Empty } from "./parts";

export function Assembly(): JSX.Element {
  if (!listing.value) return <Empty>The code appears here once the program builds.</Empty>;
  const pc = canGoOn.value && motion.value === "still" ? snapshot.value?.summary.pc : undefined;
  const { ownBytes, loadedBytes } = listing.value;
  return (
    <>
      <p class="caption">
        {built.value?.program
          ? `${counted(ownBytes, "byte")} of your code, and ${counted(loadedBytes, "byte")} with data and the library. Choose a line on either side to see its partner.`
          : "This is the latest code that had no errors."}
      </p>
      <Code listing={listing.value} label="Assembly" pc={pc} />
      {built.value?.printed && (
        <pre class="console printed" role="group" aria-label="Printed by the compiler" tabIndex={0}>
          {built.value.printed}
        </pre>
      )}
    </>
  );
}
