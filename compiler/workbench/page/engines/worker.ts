// Holds the engines, off the page's thread. A string that is thrown is a sentence for the user.
// Anything else is a trap, after which the module's memory cannot be trusted.

import { expose } from "comlink";
import init, * as engines from "../../generated/engines.js";
import type { Deed } from "../state/workspace";
import type * as protocol from "./protocol";

/** How long the worker runs a program before it reads its messages again. */
const SLICE_MILLISECONDS = 25;
const INSTALMENT = 50_000;

let session: engines.Session | undefined;
/** They are noted here, since only the worker knows at which instruction an order finds a run. */
let deeds: Deed[] = [];

function running(): engines.Session {
  if (!session) throw new Error("no program has been started");
  return session;
}

function withProject<T>({ files, settings }: protocol.Recipe, work: (project: engines.Project) => T): T {
  const project = engines.Project.with_settings(JSON.stringify(settings));
  for (const file of files) project.add(file.name, file.bytes);
  let hasTrapped = false;
  try {
    return work(project);
  } catch (error) {
    hasTrapped = typeof error !== "string";
    throw error;
  } finally {
    if (!hasTrapped) project.free();
  }
}

function deedOf(order: Deed["order"]): Deed {
  const debug = { memory: "", expressions: [] };
  const { summary, hasEnded, furthest, panel } = api.look("command" in order ? { debug } : "none");
  return { furthest, time: summary.instructions + Number(hasEnded), frame: panel.debug?.selected ?? 0, order };
}

const api = {
  async load(module: WebAssembly.Module, library: Record<string, Uint8Array>): Promise<void> {
    await init({ module_or_path: module });
    for (const [name, object] of Object.entries(library)) engines.add_library_object(name, object);
  },

  vocabulary: (): protocol.Vocabulary => JSON.parse(engines.vocabulary()) as protocol.Vocabulary,

  decode: (file: Uint8Array): string => engines.decode(file),

  build: (recipe: protocol.Recipe): protocol.Build =>
    withProject(recipe, (project) => ({
      ...(JSON.parse(project.build()) as protocol.Build),
      program: project.program(),
    })),

  compilerProduct: (recipe: protocol.Recipe, kind: protocol.CompilerProduct): string =>
    withProject(recipe, (project) => project.product(kind)),

  start(program: Uint8Array, settings: protocol.Settings, gait: protocol.Gait): void {
    session?.free();
    [session, deeds] = [undefined, []];
    session = engines.Session.start(program, JSON.stringify(settings), JSON.stringify(gait));
  },

  /** The source's IR is in the other worker, so this one builds the program again. */
  startAgainst(recipe: protocol.Recipe, gait: protocol.Gait): void {
    session?.free();
    [session, deeds] = [undefined, []];
    session = withProject(recipe, (project) => project.start_against(JSON.stringify(gait)));
  },

  obey(order: protocol.Order): protocol.Motion {
    const isMove = "proceed" in order || "forwards" in order || "backwards" in order || "goTo" in order;
    const deed = isMove ? null : deedOf(order);
    const motion = running().obey(JSON.stringify(order)) as protocol.Motion;
    if (deed) deeds.push(deed);
    return motion;
  },

  /** The run so far, as a link holds it. */
  history(): { moment: [number, number]; deeds: Deed[] } {
    const { summary, hasEnded, ticks } = api.look("none");
    // An instruction that faults is not counted.
    return { moment: [summary.instructions + Number(hasEnded), ticks], deeds };
  },

  /** Goes on with the move that is under way, for one slice of time. */
  hurry(): protocol.Motion {
    const deadline = performance.now() + SLICE_MILLISECONDS;
    for (;;) {
      const motion = api.obey({ proceed: INSTALMENT });
      if (motion !== "moving" || performance.now() >= deadline) return motion;
    }
  },

  look: (panel: protocol.PanelRequest | "devices"): protocol.Snapshot => ({
    ...(JSON.parse(running().look(JSON.stringify(panel === "devices" ? "none" : panel))) as protocol.Snapshot),
    pixels: panel === "devices" ? running().pixels() : null,
  }),

  runProduct: (kind: protocol.RunProduct): Uint8Array => running().product(kind),
};

export type Api = typeof api;
expose(api);
