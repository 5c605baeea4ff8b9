// The five-stage datapath, as a lecture draws it, with one clock's instructions on it.

import type { JSX } from "preact";
import { type Clock, STAGES, colourOf } from "./clock";

const WIDTH = 152;
const TITLES = ["fetch", "decode", "execute", "memory", "write back"];
const LATCHES = ["IF/ID", "ID/EX", "EX/MEM", "MEM/WB"];
const LONGEST_TEXT = 21;

const ACCESSES_MEMORY = /^(ld|st|l[bh]u?|s[bh]|ll|sc) /;
const MULTIPLIES = /^(mul|multu?|divu?) /;
const WRITES_NO_REGISTER = /^(nop|sync|st|s[bh]|j(eq|ne|[lg][te]|mp|r)|ret|beq|bne|multu?|divu?|mt\w+|c0mov)\b/;

function Unit({
  box: [x, y, width, height],
  lines,
  tint,
}: {
  box: [number, number, number, number];
  lines: string[];
  tint: string;
}): JSX.Element {
  return (
    <g class={`unit ${tint}`}>
      <rect x={x} y={y} width={width} height={height} rx={5} />
      {lines.map((line, index) => (
        <text key={line} x={x + width / 2} y={y + height / 2 + 4 + 13 * (index - (lines.length - 1) / 2)}>
          {line}
        </text>
      ))}
    </g>
  );
}

function Wire({ path, state = "" }: { path: string; state?: string }): JSX.Element {
  return <path d={path} class={`wire ${state}`} marker-end={`url(#arrow${state})`} />;
}

function Heading({ clock, stage }: { clock: Clock; stage: number }): JSX.Element {
  const occupant = clock.stages[stage];
  const text = occupant?.row.text ?? "bubble";
  return (
    <g transform={`translate(${stage * WIDTH + WIDTH / 2})`}>
      <text y={12} class="title">
        {STAGES[stage]} <tspan>{occupant?.isHeld ? "stalled" : TITLES[stage]}</tspan>
      </text>
      <g class={`chip ${occupant ? colourOf(occupant.row) : "bubble"} ${occupant?.isHeld ? "held" : ""}`}>
        <title>{text}</title>
        <rect x={-73} y={19} width={146} height={23} rx={11.5} />
        <text y={34.5}>{text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT - 1)}…` : text}</text>
      </g>
    </g>
  );
}

function Bypass({
  clock,
  from,
  path,
  at: [x, y],
}: {
  clock: Clock;
  from: RegExp;
  path: string;
  at: [number, number];
}): JSX.Element {
  const registers = clock.forwards.filter(([, source]) => from.test(source)).map(([register]) => register);
  return (
    <>
      <Wire path={path} state={registers.length > 0 ? "forwarding" : ""} />
      <text x={x} y={y} class="forwarded">
        {registers.join(", ")}
      </text>
    </>
  );
}

export function Datapath({ clock, hasForwarding }: { clock: Clock; hasForwarding: boolean }): JSX.Element {
  /** A unit takes the colour of the instruction that is using it. */
  const tint = (stage: number, uses: (text: string) => boolean = () => true): string => {
    const row = clock.stages[stage]?.row;
    return row && uses(row.text) ? colourOf(row) : "";
  };
  const writes = tint(4, (text) => !WRITES_NO_REGISTER.test(text));
  const hazard = clock.hasHazard ? "stalling" : "";
  const label = `The datapath. ${STAGES.map((name, stage) => `${name}: ${clock.stages[stage]?.row.text ?? "bubble"}`).join("; ")}`;
  return (
    <svg class="datapath" viewBox="0 0 760 226" role="img" aria-label={label}>
      {["", "forwarding", "stalling", "writing"].map((state) => (
        <marker
          key={state}
          id={`arrow${state}`}
          class={state}
          viewBox="0 0 8 8"
          refX={7}
          refY={4}
          markerWidth={8}
          markerHeight={8}
          markerUnits="userSpaceOnUse"
          orient="auto"
        >
          <path d="M0 0.5 8 4 0 7.5z" />
        </marker>
      ))}
      {STAGES.map((name, stage) => (
        <Heading key={name} clock={clock} stage={stage} />
      ))}
      {[
        "M40 132H58",
        "M130 132H143",
        "M161 132H192",
        "M268 116H295",
        "M268 148H295",
        "M313 116H340",
        "M313 148H340",
        "M356 116H378",
        "M356 148H378",
        "M420 132H447",
        "M465 132H500",
        "M576 132H599",
        "M484 132V92H599",
        "M617 92H650V120H674",
        "M617 132H636V144H674",
        "M367 116V72H374",
        "M436 72H447",
      ].map((path) => (
        <Wire key={path} path={path} />
      ))}
      <Wire path="M692 132H722V220H230V164" state={writes && "writing"} />
      <Wire path="M192 63H24V112" state={hazard} />
      <Wire path="M268 63H304V78" state={hazard} />
      {LATCHES.map((name, index) => (
        <g key={name} class="latch" transform={`translate(${(index + 1) * WIDTH})`}>
          <rect x={-9} y={index === 2 ? 58 : 78} width={18} height={index === 2 ? 122 : 102} rx={3} />
          <text transform="translate(4 130) rotate(-90)">{name}</text>
        </g>
      ))}
      <Unit box={[8, 112, 32, 40]} lines={["PC"]} tint={tint(0)} />
      <Unit box={[58, 100, 72, 64]} lines={["Instruction", "memory"]} tint={tint(0)} />
      <Unit box={[192, 52, 76, 22]} lines={["Hazard unit"]} tint={hazard} />
      <Unit box={[192, 100, 76, 64]} lines={["Registers"]} tint={tint(1)} />
      <Unit box={[340, 102, 16, 60]} lines={[]} tint={tint(2)} />
      <Unit box={[374, 60, 62, 24]} lines={["Mul, div"]} tint={tint(2, (text) => MULTIPLIES.test(text))} />
      <g class={`unit ${tint(2, (text) => !MULTIPLIES.test(text))}`}>
        <path d="M378 98 420 116V148L378 166V140L388 132 378 124z" />
        <text x={403} y={136}>
          ALU
        </text>
      </g>
      <Unit box={[500, 100, 76, 64]} lines={["Data", "memory"]} tint={tint(3, (text) => ACCESSES_MEMORY.test(text))} />
      <Unit box={[674, 106, 18, 52]} lines={[]} tint={writes} />
      {hasForwarding && (
        <>
          <Bypass clock={clock} from={/^EX|^the/} path="M484 132V190H352V162" at={[410, 186]} />
          <Bypass clock={clock} from={/^MEM/} path="M706 132V205H344V162" at={[540, 201]} />
        </>
      )}
    </svg>
  );
}
