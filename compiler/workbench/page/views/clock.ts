// One clock of a stage diagram: what each stage holds, and what is worth saying about it.

import type { Diagram, DiagramRow } from "../engines/protocol";

export const STAGES = ["IF", "ID", "EX", "MEM", "WB"] as const;
const HAZARDS = ["load-use", "data", "multiply", "divide"];
const COLOURS = 6;

export interface Occupant {
  row: DiagramRow;
  /** It was in this stage in the clock before, too. */
  isHeld: boolean;
}

export interface Clock {
  stages: (Occupant | undefined)[];
  /** The operands that bypass the registers on their way into EX. */
  forwards: DiagramRow["forwards"];
  /** Whether the hazard unit holds an instruction in ID. */
  hasHazard: boolean;
  sentences: string[];
}

/** An instruction keeps its colour on its way, and its neighbours have others. */
export function colourOf(row: DiagramRow): string {
  return row.is_flushed ? "flushed" : `colour-${(row.pc / 4) % COLOURS}`;
}

/** The last clock in which the row has a cell. */
export function lastClock({ columns }: Diagram, row: DiagramRow): number {
  return columns[row.cells.findLastIndex((cell) => cell !== "")]?.[0] ?? 0;
}

export function clockOf(diagram: Diagram, clock: number): Clock {
  const stages = STAGES.map((_, stage): Occupant | undefined => {
    const isThere = (row: DiagramRow): boolean =>
      row.entered.findLastIndex((entered) => entered <= clock) === stage &&
      clock <= lastClock(diagram, row) - Number(row.is_flushed);
    const row = diagram.rows.findLast(isThere);
    return row && { row, isHeld: row.entered[stage] !== clock };
  });
  const [, decoding, executing] = stages;
  const causes = HAZARDS.filter((cause) => decoding?.row.stalls[cause]);
  const hasHazard = decoding?.isHeld === true && causes.length > 0 && !executing && !stages[3]?.isHeld;
  const issued = executing?.isHeld === false ? executing.row : undefined;
  const sentences = [
    ...(issued?.forwards.map(([register, from]) => `${issued.text} gets ${register} forwarded from ${from}.`) ?? []),
    ...(issued?.stale.map((register) => `${issued.text} reads ${register} too soon, and gets its old value.`) ?? []),
    ...diagram.rows
      .filter((row) => row.is_flushed && lastClock(diagram, row) === clock)
      .map((row) => `${row.text} was fetched in vain, and is flushed.`),
  ];
  if (hasHazard) {
    const awaited = decoding.row.awaited.join(" and ") || "the multiplier";
    sentences.push(
      `${decoding.row.text} waits in ID for ${awaited} (${causes.join(", ")} stall), so a bubble enters EX.`,
    );
  } else if (stages.some((stage) => stage?.isHeld) && stages.every((stage) => stage?.isHeld !== false)) {
    sentences.push("A cache miss freezes the whole pipeline.");
  }
  return { stages, forwards: issued?.forwards ?? [], hasHazard, sentences };
}
