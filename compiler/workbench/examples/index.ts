// The gallery: one short program for each lesson. The first is what a newcomer sees.

import type { Sketch } from "../page/state/workspace";
import branches from "./branches.c";
import branchesMachine from "./branches.toml";
import caller from "./caller.c";
import collatz from "./collatz.c";
import conflict from "./conflict.c";
import conflictMachine from "./conflict.toml";
import distanceSource from "./distance.ll";
import distance from "./distance.s";
import factorial from "./factorial.c";
import freed from "./freed.c";
import gcd from "./gcd.ll";
import hazards from "./hazards.s";
import hello from "./hello.c";
import input from "./input.c";
import invariant from "./invariant.c";
import overrun from "./overrun.c";
import paint from "./paint.c";
import primes from "./primes.c";
import sort from "./sort.c";
import spills from "./spills.c";
import sum from "./sum.s";
import walk from "./walk.c";

export interface Example {
  course: string;
  title: string;
  lesson: string;
  sketch: Sketch;
}

export const EXAMPLES: [Example, ...Example[]] = [
  {
    course: "First steps",
    title: "Hello",
    lesson: "Compile and run a C program.",
    sketch: { files: [{ name: "hello.c", text: hello }] },
  },
  {
    course: "First steps",
    title: "Input",
    lesson: "Read what is typed on the console.",
    sketch: { files: [{ name: "input.c", text: input }] },
  },
  {
    course: "First steps",
    title: "Assembly",
    lesson: "A loop, registers and a delay slot.",
    sketch: { files: [{ name: "sum.s", text: sum }], view: { tab: "Debug" } },
  },
  {
    course: "First steps",
    title: "Two languages",
    lesson: "Link C with LLVM's IR.",
    sketch: {
      files: [
        { name: "caller.c", text: caller },
        { name: "gcd.ll", text: gcd },
      ],
    },
  },
  {
    course: "Debugging",
    title: "Recursion",
    lesson: "The call stack, forwards and backwards.",
    sketch: {
      files: [{ name: "factorial.c", text: factorial }],
      breakpoints: [{ file: "factorial.c", line: 7 }],
      view: { tab: "Debug" },
    },
  },
  {
    course: "Debugging",
    title: "Watchpoints",
    lesson: "Run back to the write that did the damage.",
    sketch: {
      files: [{ name: "overrun.c", text: overrun }],
      breakpoints: [{ file: "overrun.c", line: 10 }],
      view: { tab: "Debug", expressions: ["s.limit"] },
    },
  },
  {
    course: "Debugging",
    title: "Use after free",
    lesson: "Let the simulator find the bug.",
    sketch: { files: [{ name: "freed.c", text: freed }], options: { checksAll: true } },
  },
  {
    course: "Compilers",
    title: "SSA and dataflow",
    lesson: "Phis, dominators and live sets.",
    sketch: {
      files: [{ name: "collatz.c", text: collatz }],
      options: { level: "-O1" },
      view: { tab: "Passes", passes: "function=steps&pass=promote&tab=blocks" },
    },
  },
  {
    course: "Compilers",
    title: "Loop invariants",
    lesson: "Follow one product through the passes.",
    sketch: { files: [{ name: "invariant.c", text: invariant }], options: { level: "-O2" }, view: { tab: "Passes" } },
  },
  {
    course: "Compilers",
    title: "Spills",
    lesson: "More live values than registers.",
    sketch: {
      files: [{ name: "spills.c", text: spills }],
      options: { level: "-O1", flags: "--registers=5" },
      view: { tab: "Passes", passes: "function=mix&tab=registers" },
    },
  },
  {
    course: "Compilers",
    title: "-O0 against -O2",
    lesson: "Cycles and bytes, side by side.",
    sketch: { files: [{ name: "sort.c", text: sort }], view: { tab: "Compare" } },
  },
  {
    course: "Compilers",
    title: "A back end's bug",
    lesson: "Hold its assembly to the IR that it was given.",
    sketch: {
      files: [
        { name: "distance.s", text: distance },
        { name: "distance.ll", text: distanceSource },
        { name: "walk.c", text: walk },
      ],
      launch: { against: "distance.ll" },
    },
  },
  {
    course: "Architecture",
    title: "Hazards",
    lesson: "Stalls, forwarding and a flush.",
    sketch: { files: [{ name: "hazards.s", text: hazards }], view: { tab: "Pipeline" } },
  },
  {
    course: "Architecture",
    title: "Cache conflicts",
    lesson: "Two arrays fight over the same sets.",
    sketch: {
      files: [
        { name: "conflict.c", text: conflict },
        { name: "machine.toml", text: conflictMachine },
      ],
      options: { level: "-O1", machine: "machine.toml" },
      view: { tab: "Caches" },
    },
  },
  {
    course: "Architecture",
    title: "Branch prediction",
    lesson: "Counters, and what history adds.",
    sketch: {
      files: [
        { name: "branches.c", text: branches },
        { name: "machine.toml", text: branchesMachine },
      ],
      options: { machine: "machine.toml" },
      view: { tab: "Caches" },
    },
  },
  {
    course: "Architecture",
    title: "Profiling",
    lesson: "Where the cycles go, and why.",
    sketch: { files: [{ name: "primes.c", text: primes }], options: { level: "-O1" }, view: { tab: "Profile" } },
  },
  {
    course: "Architecture",
    title: "Interrupts",
    lesson: "A timer, a keyboard and a display.",
    sketch: {
      files: [{ name: "paint.c", text: paint }],
      options: { level: "-O1" },
      view: { tab: "Devices", speed: "million" },
    },
  },
];
