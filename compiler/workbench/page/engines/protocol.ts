// The JSON that the page and the Rust crate exchange.

/** How serde writes a `Result`. */
export type Outcome<T> = { Ok: T } | { Err: string };

export interface Settings {
  flags: string[];
  machine: string;
  machineText: string | null;
  checksAll: boolean;
  arguments: string[];
  input: string | null;
  against: string | null;
}

/** All that a build depends on. */
export interface Recipe {
  files: { name: string; bytes: Uint8Array }[];
  settings: Settings;
}

export interface Vocabulary {
  instructions: string[];
  machines: [name: string, file: string][];
}

export interface Message {
  severity: "error" | "warning" | "info";
  text: string;
  place: { file: string; line: number; column: number; marked: string | null } | null;
  notes: Message[];
}

export interface CodeRow {
  address: number;
  label: string | null;
  text: string;
  file: string | null;
  line: number | null;
}

export interface Listing {
  rows: CodeRow[];
  ownBytes: number;
  loadedBytes: number;
}

export interface Build {
  messages: Message[];
  /** What flags such as `--print-after` asked for. */
  printed: string;
  listing: Listing | null;
  program: Uint8Array | undefined;
}

export type CompilerProduct = "explain" | "assembly" | "ir" | "llvm" | "hex";
export type RunProduct = "report" | "json" | "display" | "output";
export type Gait = "fast" | "followed";
export type Step = "clock" | "instruction" | "line" | "over" | "out" | "all";
export type Motion = "still" | "moving" | "waiting";

export type Order =
  | { forwards: Step }
  | { backwards: Step }
  | { goTo: [time: number, ticks: number] }
  | { proceed: number }
  | { type: string }
  | { keys: string }
  | { switches: number }
  | { mark: string[] }
  | { command: string };

export type PanelRequest = "none" | "pipeline" | "caches" | { debug: { memory: string; expressions: string[] } };

export interface Frame {
  pc: number;
  symbol: string | null;
  offset: number | null;
  file: string | null;
  line: number | null;
}

export interface Suspect extends Frame {
  instruction: string | null;
}

export interface Finding extends Suspect {
  kind: string;
  severity: "warning" | "fault";
  message: string;
  backtrace: Frame[];
  /** These two come of a check against the source. The likeliest suspect is first. */
  suspects?: Suspect[];
  source?: { function: string; file: string | null; line: number | null; text: string };
}

export interface CacheCounts {
  reads: number;
  writes: number;
  read_misses: number;
  write_misses: number;
  compulsory?: number;
  capacity?: number;
  conflict?: number;
}

/** The part of `cpu0sim --json` that the page shows. */
export interface Summary {
  outcome: "exit" | "fault" | "limit" | "interrupted";
  exit_code: number;
  instructions: number;
  cycles: number;
  stalls: Record<string, number>;
  branches: { conditional: number; taken: number; mispredicted: number };
  caches: Record<string, CacheCounts>;
  pc: number;
  registers: number[];
  hi: number;
  lo: number;
  leds: number;
  switches: number;
  findings: Finding[];
  comparison?: { verdict: "agrees" | "differs" | "undefined" | "unfinished"; message: string };
}

export interface Variable {
  name: string;
  type: string;
  contents: Outcome<[address: number, value: string]>;
}

export interface DebugPanel {
  frames: string[];
  depth: number;
  selected: number;
  locals: Variable[];
  globals: Variable[];
  expressions: Outcome<string>[];
  points: [number: number, description: string][];
  code: CodeRow[];
  epc: number;
  memory: Outcome<[address: number, word: number, bytes: number[]][]>;
}

export interface DiagramRow {
  pc: number;
  text: string;
  cells: string[];
  entered: number[];
  is_flushed: boolean;
  stalls: Record<string, number>;
  awaited: string[];
  forwards: [register: string, from: string][];
  stale: string[];
  notes: string;
}

export interface Diagram {
  columns: [first: number, cycles: number][];
  rows: DiagramRow[];
}

export interface PipelinePanel {
  clock: number;
  diagram: Diagram | null;
  hasForwarding: boolean;
}

export interface CacheLine {
  tag: number;
  address: number;
  isDirty: boolean;
  symbol: string | null;
}

export interface Cache {
  name: string;
  line: number;
  ways: number;
  setCount: number;
  usedCount: number;
  sets: [set: number, lines: CacheLine[]][];
}

export interface Predictor {
  counters: number[];
  counterCount: number;
  counterBits: number;
  history: number;
  historyBits: number;
  targets: [from: string, to: string][];
  returns: string[];
}

/** A run at one moment. */
export interface Snapshot {
  summary: Summary;
  findingCount: number;
  hasEnded: boolean;
  isFollowed: boolean;
  hasDevices: boolean;
  furthest: number;
  ticks: number;
  remark: string;
  here: Frame;
  /** The selected frame, or the nearest of its callers that has a line. */
  source: Frame | null;
  console: [stream: "input" | "output" | "errors", text: string][];
  hiddenBytes: number;
  panel: { debug?: DebugPanel; pipeline?: PipelinePanel; caches?: Cache[]; predictor?: Predictor | null };
  pixels: Uint8Array | null;
}
