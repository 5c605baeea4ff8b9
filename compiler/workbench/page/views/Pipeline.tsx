// One clock of the pipeline: on the datapath, in words, and in the stage diagram.

import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Diagram } from "../engines/protocol";
import { isCurrent, snapshot } from "../state/runner";
import { Datapath } from "./Datapath";
import { clockOf, colourOf, lastClock } from "./clock";
import { grouped } from "./format";
import { Empty, NotRunning } from "./parts";

/** The diagram shows the instructions that are in the pipeline within so many clocks of now. */
const CLOCKS_BEFORE = 3;
const CLOCKS_AFTER = 2;

function StageDiagram({ diagram, clock }: { diagram: Diagram; clock: number }): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(
    () => box.current?.querySelector("th.now")?.scrollIntoView({ block: "nearest", inline: "nearest" }),
    [clock],
  );
  const present = diagram.columns.findLastIndex(([first]) => first <= clock);
  const clockAt = (offset: number): number => diagram.columns[Math.max(0, present + offset)]?.[0] ?? Infinity;
  const rows = diagram.rows.filter(
    (row) => lastClock(diagram, row) >= clockAt(-CLOCKS_BEFORE) && row.entered[0]! <= clockAt(CLOCKS_AFTER),
  );
  const columns = [...diagram.columns.entries()].filter(([index]) => rows.some((row) => row.cells[index]));
  const tense = (index: number): string => (index === present ? "now" : index > present ? "future" : "");
  return (
    <div ref={box} class="diagram" role="group" aria-label="Stage diagram" tabIndex={0}>
      <table>
        <tr>
          <th scope="col" class="dim">
            -- stalled, xx flushed
          </th>
          {columns.map(([index, [first, cycles]]) => (
            <th
              key={first}
              scope="col"
              class={tense(index)}
              title={`Clock ${grouped(first)}${cycles > 1 ? ` and ${cycles - 1} more` : ""}`}
            >
              {cycles > 1 ? `×${cycles}` : first % 1000}
            </th>
          ))}
        </tr>
        {rows.map((row, number) => (
          <tr key={number} class={colourOf(row)} title={row.notes}>
            <th scope="row">{row.text}</th>
            {columns.map(([index]) => (
              <td key={index} class={tense(index)}>
                {row.cells[index] && <span class={row.cells[index] === "--" ? "held" : ""}>{row.cells[index]}</span>}
              </td>
            ))}
          </tr>
        ))}
      </table>
    </div>
  );
}

export function Pipeline(): JSX.Element {
  const now = snapshot.value;
  if (!now || !isCurrent.value)
    return (
      <NotRunning>
        Watch each instruction go through the five stages, clock by clock, with its stalls and its forwarded operands.
      </NotRunning>
    );
  const panel = now.panel.pipeline;
  if (!panel || !now.isFollowed) return <></>;
  if (!panel.diagram)
    return <Empty>Clock {grouped(panel.clock)}. This machine has no pipeline; choose another in the bar on top.</Empty>;
  const clock = clockOf(panel.diagram, panel.clock);
  return (
    <div class="pipeline">
      <Datapath clock={clock} hasForwarding={panel.hasForwarding} />
      <p class="story" aria-live="polite">
        <b>Clock {grouped(panel.clock)}.</b> {clock.sentences.join(" ") || "Nothing stalls, and nothing is forwarded."}
      </p>
      <StageDiagram diagram={panel.diagram} clock={panel.clock} />
    </div>
  );
}
