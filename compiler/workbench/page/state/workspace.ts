// All that a reload, a link or an example brings back, and what the engines make of it.

import * as v from "valibot";
import type { Recipe } from "../engines/protocol";

export const LEVELS = ["-O0", "-O1", "-O2", "-Os"] as const;
export const CPUS = ["cpu032II", "cpu032I"] as const;
export const ALLOCATORS = ["greedy", "priority", "fifo"] as const;
export const TABS = [
  "Output",
  "Assembly",
  "Passes",
  "Compare",
  "Debug",
  "Pipeline",
  "Caches",
  "Devices",
  "Profile",
] as const;
export const MOST_FILES = 64;
/** No folders, and nothing that a shell, a place such as `a.c:3` or a zip file would read otherwise. */
export const FILE_NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_.+-]{0,79}$/u;
export const SOURCE_NAME = /\.(c|ir|ll)$/i;

const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));

const SourceFile = v.pipe(
  v.object({ name: v.pipe(v.string(), v.regex(FILE_NAME)), text: v.string(), isBinary: v.optional(v.boolean()) }),
  // The text of a binary file has one character for each byte.
  v.check((file) => !file.isBinary || !/[\u0100-\uffff]/.test(file.text)),
);

const Options = v.object({
  level: v.optional(v.picklist(LEVELS), "-O0"),
  cpu: v.optional(v.picklist(CPUS), "cpu032II"),
  allocator: v.optional(v.picklist(ALLOCATORS), "greedy"),
  machine: v.optional(v.string(), "pipeline"),
  flags: v.optional(v.string(), ""),
  checksAll: v.optional(v.boolean(), false),
});

const Launch = v.object({
  arguments: v.optional(v.string(), ""),
  input: v.optional(v.string(), ""),
  /** The file that another compiler made the assembly or the objects of, if their run is held to it. */
  against: v.optional(v.string(), ""),
});

const View = v.object({
  file: v.optional(v.string(), ""),
  tab: v.optional(v.picklist(TABS), "Output"),
  /** The states of the two embedded pages, in their own words. */
  passes: v.optional(v.string(), ""),
  profile: v.optional(v.string(), ""),
  memory: v.optional(v.string(), "$sp"),
  expressions: v.optional(v.pipe(v.array(v.string()), v.maxLength(MOST_FILES)), []),
  speed: v.optional(v.picklist(["full", "million", "thousand", "clocks"]), "full"),
  isWide: v.optional(v.boolean(), false),
});

/** Something done to a run from outside. To do the same again at the same moments gives the same run. */
const Deed = v.object({
  /** How far the run had been, since a future that was given up may have taken input. */
  furthest: count,
  time: count,
  /** The selected frame, in which a command finds its names. */
  frame: count,
  order: v.union([
    v.object({ type: v.string() }),
    v.object({ keys: v.string() }),
    v.object({ switches: count }),
    v.object({ mark: v.array(v.string()) }),
    v.object({ command: v.pipe(v.string(), v.regex(/^(set|break|[ra]?watch|delete|frame)\s/)) }),
  ]),
});

export const Workspace = v.object({
  version: v.literal(1),
  files: v.pipe(
    v.array(SourceFile),
    v.minLength(1),
    v.maxLength(MOST_FILES),
    v.check((files) => new Set(files.map((file) => file.name)).size === files.length),
  ),
  options: v.optional(Options, {}),
  /** The other side of the comparison. */
  rival: v.optional(Options, { level: "-O2" }),
  launch: v.optional(Launch, {}),
  breakpoints: v.optional(v.pipe(v.array(v.object({ file: v.string(), line: count })), v.maxLength(10_000)), []),
  view: v.optional(View, {}),
  /** Only in a link: the instructions and further clocks after which its run stood still. */
  moment: v.optional(v.tuple([count, count])),
  /** Only in a link: what had been done to that run. */
  deeds: v.optional(v.array(Deed)),
});

export type Workspace = v.InferOutput<typeof Workspace>;
export type Sketch = Omit<v.InferInput<typeof Workspace>, "version">;
export type SourceFile = Workspace["files"][number];
export type Options = Workspace["options"];
export type Launch = Workspace["launch"];
export type View = Workspace["view"];
export type Deed = v.InferOutput<typeof Deed>;
export type Tab = View["tab"];

export interface Place {
  file: string;
  line: number;
}

/** Fills in the defaults. */
export function completed(sketch: Sketch): Workspace {
  return v.parse(Workspace, { version: 1, ...sketch });
}

/** Splits at blanks, except between quotes. */
function words(text: string): string[] {
  const found = text.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return found.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

export function flagsOf({ level, cpu, allocator, flags }: Options): string[] {
  const target = cpu === "cpu032II" ? [] : [`-mcpu=${cpu}`];
  return ["-g", level, ...target, ...(allocator === "greedy" ? [] : [`--regalloc=${allocator}`]), ...words(flags)];
}

export function bytesOf({ text, isBinary }: SourceFile): Uint8Array {
  return isBinary ? Uint8Array.from(text, (character) => character.charCodeAt(0)) : new TextEncoder().encode(text);
}

export function binaryText(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
}

export function recipeOf(files: SourceFile[], options: Options, launch: Launch): Recipe {
  return {
    files: files.map((file) => ({ name: file.name, bytes: bytesOf(file) })),
    settings: {
      flags: flagsOf(options),
      machine: options.machine,
      machineText: files.find((file) => file.name === options.machine)?.text ?? null,
      checksAll: options.checksAll,
      arguments: words(launch.arguments),
      input: launch.input || null,
      against: launch.against || null,
    },
  };
}

/** The commands that give the same results in a terminal. */
export function commandsOf({ files, settings }: Recipe): string {
  const line = (all: string[]): string =>
    all.map((word) => (/^[\w=,.+/-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
  const names = files.map((file) => file.name);
  const sources = names.filter((name) => /\.(c|i|s|sx|asm|ir|ll|o|a)$/i.test(name));
  const program = sources.length > 0 ? "a.out" : (names.find((name) => !/\.(h|toml)$/i.test(name)) ?? "a.out");
  const options = [`--machine=${settings.machine}`, ...(settings.checksAll ? ["--check=all"] : []), "--stats"];
  const words = settings.arguments.length > 0 ? ["--", ...settings.arguments] : [];
  const input = settings.input === null ? "" : " < input.txt";
  if (settings.against !== null) {
    const linked = sources.filter((name) => name !== settings.against);
    const check = [`--against=${settings.against}`, "-o", program, "--run", `-Wsim,${options.join()}`];
    return line(["cpu0cc", ...settings.flags, ...linked, ...check, ...words]) + input;
  }
  const slots = settings.flags.filter((flag) => flag.startsWith("--delay-slots="));
  const compile = sources.length > 0 ? `${line(["cpu0cc", ...settings.flags, ...sources])}\n` : "";
  return compile + line(["cpu0sim", program, ...slots, ...options, ...words]) + input;
}
