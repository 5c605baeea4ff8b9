// The bar of steps above a run's views, and the line of status below them.

import type { JSX } from "preact";
import type { Snapshot, Step } from "../engines/protocol";
import { built } from "../state/builder";
import { catchingUp, goTo, isCurrent, motion, reset, snapshot, step } from "../state/runner";
import { setView, tab, view } from "../state/store";
import { counted, grouped, hex, percent } from "./format";
import { Choice, PlaceLink } from "./parts";

const STEPS: [Step, name: string, forwards: string, backwards: string][] = [
  ["line", "Line", "Step a line (F7)", "Back a line (Shift+F7)"],
  ["over", "Over", "Step over calls (F8)", "Back over calls (Shift+F8)"],
  ["out", "Out", "Run until this call returns", "Back to this call"],
  ["instruction", "Instruction", "Step an instruction (F4)", "Back an instruction (Shift+F4)"],
  ["clock", "Clock", "Step a clock (F2)", "Back a clock (Shift+F2)"],
  ["all", "Breakpoint", "Run to a breakpoint or a watchpoint", "Back to a breakpoint or a watchpoint"],
];

const SPEEDS = {
  full: "Full speed",
  million: "1,000,000 instructions/s",
  thousand: "1,000 instructions/s",
  clocks: "Clock by clock",
};

export function StepBar(): JSX.Element | null {
  const now = snapshot.value;
  const isPlainRun =
    ["Output", "Assembly"].includes(tab.value) &&
    !now?.isFollowed &&
    (now?.hasEnded !== false || motion.value !== "still");
  if (!now || !isCurrent.value || isPlainRun || ["Passes", "Compare"].includes(tab.value)) return null;
  const time = now.summary.instructions;
  // Not `disabled`, which would take the focus from a button that is being pressed again and again.
  const button = (stride: Step, direction: "forwards" | "backwards", title: string): JSX.Element => (
    <button
      class={direction}
      aria-label={title}
      title={title}
      onClick={() => step(direction, stride)}
      aria-disabled={direction === "forwards" ? now.hasEnded : time === 0 && now.ticks === 0}
    />
  );
  return (
    <div class="steps" role="group" aria-label="Steps">
      <div class="row">
        {STEPS.map(([stride, name, forwards, backwards]) => (
          <span class="stepper" key={stride}>
            {button(stride, "backwards", backwards)}
            <span onClick={() => step("forwards", stride)}>{name}</span>
            {button(stride, "forwards", forwards)}
          </span>
        ))}
      </div>
      <div class="row">
        <input
          class="grow"
          type="range"
          aria-label="Time, in instructions"
          title="Drag to any moment of the run"
          min={0}
          max={Math.max(now.furthest, time)}
          defaultValue={String(time)}
          ref={(slider) => void (slider && !slider.matches(":active") && (slider.value = String(time)))}
          onChange={(event) => goTo(event.currentTarget.valueAsNumber)}
        />
        <Choice
          label="Speed"
          all={Object.keys(SPEEDS) as (keyof typeof SPEEDS)[]}
          names={SPEEDS}
          value={view.value.speed}
          onChoose={(speed) => setView({ speed })}
        />
        <button title="End this run" onClick={reset}>
          Reset
        </button>
      </div>
    </div>
  );
}

function stateOf(now: Snapshot | null): [words: string, tone: string] {
  if (motion.value === "waiting") return ["Waiting for input", "warning"];
  if (catchingUp.value !== null) return ["Repeating the run, to record its past", "busy"];
  if (motion.value === "moving") return [now ? "Running" : "Building", "busy"];
  if (!built.value) return ["Building", "busy"];
  if (!built.value.program) return ["The program has errors", "error"];
  if (!now) return ["Ready", ""];
  if (!isCurrent.value) return ["Changed since this run", ""];
  const { outcome, exit_code } = now.summary;
  if (outcome === "exit") return [`Exited with status ${exit_code}`, exit_code === 0 ? "good" : "warning"];
  if (outcome === "fault") return ["Stopped by a fault", "error"];
  if (outcome === "limit" && now.summary.comparison) return ["Stopped at a limit of the check", "error"];
  return outcome === "limit"
    ? ["Stopped at the limit of 16 MiB of output", "error"]
    : [now.remark || "Paused", "warning"];
}

export function Status(): JSX.Element {
  const now = snapshot.value;
  const [words, tone] = stateOf(now);
  const isPaused = now && !now.hasEnded && motion.value === "still" && isCurrent.value;
  return (
    <div class="status">
      <span role="status" class={`state ${tone}`} title={words}>
        {words}
      </span>
      {now && catchingUp.value !== null && (
        <span>{percent(now.isFollowed ? now.summary.instructions : 0, catchingUp.value)}</span>
      )}
      {isPaused && (
        <span class="dim">
          in {now.here.symbol ?? hex(now.here.pc)} <PlaceLink {...now.here} />
        </span>
      )}
      <span class="grow" />
      {now && (
        <span class="counts">
          {counted(now.summary.instructions, "instruction")} · {grouped(now.summary.cycles)} cycles · CPI{" "}
          {(now.summary.cycles / Math.max(1, now.summary.instructions)).toFixed(2)}
        </span>
      )}
    </div>
  );
}
