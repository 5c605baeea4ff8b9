// Runs the module that `main.rs` becomes. It is given nothing to import: no file, clock or thread.
"use strict";

/** By the module's status, in the order of `Failure` in `main.rs`. */
const outcomes = [
  "the same executable, output and statistics as natively",
  "the program did not compile",
  "the executable differs from the native one",
  "the executable did not load",
  "the output differs from the native one",
  "the cycles or other statistics differ from the native ones",
];

const code = new WebAssembly.Module(require("fs").readFileSync(process.argv[2]));
const main = /** @type {(argc: number, argv: number) => number} */ (new WebAssembly.Instance(code, {}).exports.main);
process.exitCode = main(0, 0);
console.log(`WebAssembly: ${outcomes[process.exitCode]}`);
