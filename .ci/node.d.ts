// The little of Node that the scripts use.
declare const process: { argv: string[]; exitCode: number };
declare function require(name: string): unknown;
declare module "fs" {
  function readFileSync(path: string): Uint8Array;
}
