// Drives the run in its worker.
//
// Each thing that the user asks for is an *errand*: some orders, sent one at a time. A new errand, or
// Stop, cancels the one before at its next order, so the worker is never more than a slice behind.

import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { Death, Engine } from "../engines/engine";
import type { Gait, Motion, Order, PanelRequest, Recipe, Snapshot, Step } from "../engines/protocol";
import { buildNow } from "./builder";
import { breakpoints, generation, notice, recipe, setView, showPlace, tab, tell, view } from "./store";
import type { Deed, Place } from "./workspace";

export type Direction = "forwards" | "backwards";
type Send = (order: Order | "hurry") => Promise<Motion>;

/** How long the worker may stay silent after Stop. */
const PATIENCE_SECONDS = 3;
const MOST_DUE_STEPS = 8;
const FRAME_MILLISECONDS = 40;
const CLOCK_MILLISECONDS = 400;
const INSTRUCTIONS_A_SECOND = { million: 1e6, thousand: 1e3 };

export const simulator = new Engine();
export const motion = signal<Motion>("still");
export const snapshot = signal<Snapshot | null>(null);
/** The snapshot before the latest move or edit, against which changes are marked. */
export const earlier = signal<Snapshot | null>(null);
/** The time to which a run that was fast is being repeated. */
export const catchingUp = signal<number | null>(null);
export const switches = signal(0);
const started = signal<Recipe | null>(null);

/** Whether there is a run, and it is of the program as it is now. */
export const isCurrent = computed(() => started.value === recipe.value && snapshot.value !== null);
const isFollowed = computed(() => snapshot.value?.isFollowed === true);
export const canGoOn = computed(() => isCurrent.value && !snapshot.value?.hasEnded);

/** Where the program, as it is now, parts from the source that it is checked against. */
export const difference = computed(() =>
  isCurrent.value ? snapshot.value?.summary.findings.find(({ kind }) => kind === "wrong-value") : undefined,
);

/** The line at which the run stands, or at which it met its fault. */
export const currentPlace = computed((): Place | null => {
  const now = snapshot.value;
  const isBlurred = motion.value === "moving" && view.value.speed === "full";
  if (!now || !isCurrent.value || isBlurred || now.summary.outcome === "exit") return null;
  const fault = now.summary.outcome === "fault" ? now.summary.findings.at(-1) : undefined;
  const frame =
    (now.isFollowed ? undefined : difference.value) ??
    now.source ??
    fault?.backtrace.find((caller) => caller.line !== null);
  return frame?.file && frame.line ? { file: frame.file, line: frame.line } : null;
});

const needsPast = computed(
  () =>
    breakpoints.value.length > 0 || view.value.speed !== "full" || ["Debug", "Pipeline", "Profile"].includes(tab.value),
);

const panel = computed((): PanelRequest | "devices" => {
  const { tab, memory, expressions } = view.value;
  if (tab === "Debug") return { debug: { memory, expressions } };
  return tab === "Pipeline" ? "pipeline" : tab === "Caches" ? "caches" : tab === "Devices" ? "devices" : "none";
});

class Cancelled extends Error {}

let errandNumber = 0;
let dueSteps: Order[] = [];
/** The number of the latest errand that was a plain Run. */
let runNumber = -1;
let onTyped = (): void => {};

function fail(error: unknown): void {
  if (error instanceof Cancelled) return;
  if (error instanceof Death) reset();
  tell(error);
}

async function look(): Promise<void> {
  const subject = started.peek();
  if (!subject) return;
  const now = await simulator.call((api) => api.look(panel.peek()));
  if (started.peek() !== subject) return;
  const before = snapshot.peek();
  batch(() => {
    const [then, time] = [before?.summary.instructions, now.summary.instructions];
    // Since reset everything has changed, which is not worth marking.
    if (then !== time) earlier.value = then === 0 && time > 1 ? null : before;
    snapshot.value = now;
  });
}

function cancel(): number {
  errandNumber++;
  dueSteps = [];
  onTyped();
  catchingUp.value = null;
  return errandNumber;
}

async function errand(work: (send: Send, check: () => void) => Promise<void>): Promise<void> {
  const number = cancel();
  const check = (): void => {
    if (number !== errandNumber) throw new Cancelled();
  };
  const send: Send = async (order) => {
    check();
    const answer = await simulator.call((api) => (order === "hurry" ? api.hurry() : api.obey(order)));
    check();
    return answer;
  };
  motion.value = "moving";
  await work(send, check).catch(fail);
  if (number === errandNumber) await settle();
}

async function settle(): Promise<void> {
  const number = errandNumber;
  await look().catch(fail);
  if (number !== errandNumber) return;
  motion.value = "still";
  const place = currentPlace.peek();
  if (place) showPlace(place);
}

function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Gives the order, and asks for instalments until the move is over. */
async function travel(send: Send, order: Order, instalment = (): Promise<Motion> => send("hurry")): Promise<void> {
  let shownAt = performance.now();
  for (let state = await send(order); state !== "still"; state = await instalment()) {
    if (state === "waiting") await awaitInput();
    if (performance.now() - shownAt < FRAME_MILLISECONDS * (tab.peek() === "Devices" ? 1 : 3)) continue;
    // The next instalment does not wait for the drawing.
    look().catch(fail);
    shownAt = performance.now();
  }
}

async function awaitInput(): Promise<void> {
  const number = errandNumber;
  const typed = new Promise<void>((resolve) => (onTyped = resolve));
  motion.value = "waiting";
  await look();
  await typed;
  if (number === errandNumber) motion.value = "moving";
}

function marks(): Order {
  return { mark: breakpoints.peek().map(({ file, line }) => `${file}:${line}`) };
}

async function load(send: Send, check: () => void, gait: Gait, marking: () => Order): Promise<void> {
  const wanted = recipe.peek();
  batch(() => {
    started.value = snapshot.value = earlier.value = null;
    notice.value = "";
  });
  const { program } = await buildNow(wanted);
  check();
  // The status and the list of problems say why.
  if (!program) throw new Cancelled();
  const isChecked = wanted.settings.against !== null;
  await simulator.call((api) =>
    isChecked ? api.startAgainst(wanted, gait) : api.start(program, wanted.settings, gait),
  );
  await send(marking());
  started.value = wanted;
  await look();
}

async function begin(send: Send, check: () => void, gait: Gait): Promise<void> {
  await load(send, check, gait, marks);
  if (switches.peek() !== 0 && snapshot.peek()?.hasDevices && canGoOn.peek()) await send({ switches: switches.peek() });
}

async function goToTime(send: Send, time: number, ticks: number): Promise<void> {
  const move = { goTo: [time, ticks] } satisfies Order;
  if ((await send(move)) === "still") return look();
  catchingUp.value = time;
  await travel(send, move);
  await look();
  catchingUp.value = null;
}

/** Gives a fast run its past. */
async function follow(send: Send): Promise<void> {
  if (isFollowed.peek()) return;
  await look();
  const now = snapshot.peek();
  // An instruction that faults is not counted.
  if (now && !now.isFollowed) await goToTime(send, now.summary.instructions + Number(now.hasEnded), 0);
}

async function goOn(send: Send): Promise<void> {
  const paced = async (): Promise<Motion> => {
    const { speed } = view.peek();
    if (speed === "full" || speed === "clocks" || !isFollowed.peek()) return send("hurry");
    const proceed = (INSTRUCTIONS_A_SECOND[speed] * FRAME_MILLISECONDS) / 1000;
    return (await Promise.all([send({ proceed }), sleep(FRAME_MILLISECONDS)]))[0];
  };
  if (view.peek().speed !== "clocks") return travel(send, { forwards: "all" }, paced);
  do {
    await travel(send, { forwards: "clock" });
    await Promise.all([look(), sleep(CLOCK_MILLISECONDS)]);
  } while (canGoOn.peek() && !snapshot.peek()?.remark);
}

/** Goes on with the run, or starts one. */
export function run(): void {
  const isNew = !canGoOn.peek();
  void errand(async (send, check) => {
    if (isNew) await begin(send, check, needsPast.peek() ? "followed" : "fast");
    if (needsPast.peek()) await follow(send);
    await goOn(send);
  });
  runNumber = errandNumber;
}

export function stop(): void {
  cancel();
  motion.value = "still";
  void settle();
  // By then the look that `settle` asks for is among the calls that must be answered.
  setTimeout(() => simulator.hurryUp(PATIENCE_SECONDS));
}

/** Starts a run, and stops it at its first line. */
export function stepThrough(): void {
  if (["Output", "Passes", "Compare", "Profile"].includes(tab.peek())) {
    // The old run must be gone first, or this tab would have it repeated.
    reset();
    setView({ tab: "Debug" });
  }
  void errand(async (send, check) => {
    await begin(send, check, "followed");
    const { listing } = await buildNow(recipe.peek());
    const hasLines = listing?.rows.some((row) => row.line !== null);
    if (hasLines && !snapshot.peek()?.source) await travel(send, { forwards: "line" });
  });
}

/** A step that is asked for during another comes after it, so that no key press is lost. */
export function step(direction: Direction, stride: Step): void {
  if (!isCurrent.peek()) return motion.peek() === "still" ? stepThrough() : undefined;
  const order = direction === "forwards" ? { forwards: stride } : { backwards: stride };
  if (dueSteps.length > 0) {
    if (dueSteps.length < MOST_DUE_STEPS) dueSteps.push(order);
    return;
  }
  void errand(async (send) => {
    const due = (dueSteps = [order]);
    try {
      await follow(send);
      for (; due[0]; due.shift()) await travel(send, due[0]);
    } finally {
      due.length = 0;
    }
  });
}

export function goTo(time: number): void {
  void errand(async (send) => {
    // All of a fast run is repeated first, so that the way forwards stays open too.
    await follow(send);
    await goToTime(send, time, 0);
  });
}

/** Repeats the run of a link. The margin's marks are among its deeds, so that stops get the same numbers. */
export function repeat(moment: [time: number, ticks: number], deeds: Deed[] | undefined): void {
  void errand(async (send, check) => {
    await load(send, check, "followed", deeds ? () => ({ mark: [] }) : marks);
    for (const { furthest, time, frame, order } of deeds ?? []) {
      if (furthest > time) await goToTime(send, furthest, 0);
      await goToTime(send, time, 0);
      if (frame > 0) await send({ command: `frame ${frame}` });
      await send(order);
    }
    await goToTime(send, ...moment);
  });
}

export function reset(): void {
  cancel();
  simulator.hurryUp(PATIENCE_SECONDS);
  batch(() => {
    started.value = snapshot.value = earlier.value = null;
    motion.value = "still";
  });
}

/** Gives an order that does not move the run, and says whether it was obeyed. */
export async function order(request: Order): Promise<boolean> {
  try {
    await simulator.call((api) => api.obey(request));
    if ("type" in request) onTyped();
    if ("command" in request) [earlier.value, notice.value] = [snapshot.peek(), ""];
    await look();
    return true;
  } catch (error) {
    fail(error);
    return false;
  }
}

/** Keeps the run in step with the editor and the tabs. */
export function keepRunInStep(): void {
  const whenever = (source: { value: unknown }, react: () => void): void => {
    effect(() => (void source.value, untracked(react)));
  };
  // Its worker starts now, so that the first Run need not wait for that.
  simulator.call(() => Promise.resolve()).catch(fail);
  whenever(generation, reset);
  whenever(recipe, () => {
    if (motion.peek() !== "still") stop();
  });
  whenever(panel, () => void look().catch(fail));
  whenever(breakpoints, () => {
    if (isCurrent.peek()) void order(marks());
  });
  whenever(needsPast, () => {
    if (!needsPast.peek() || !isCurrent.peek() || isFollowed.peek()) return;
    if (motion.peek() === "still") void errand(follow);
    else run();
  });
  whenever(
    computed(() => view.value.speed),
    () => {
      if (motion.peek() !== "still" && runNumber === errandNumber && catchingUp.peek() === null) run();
    },
  );
}
