// A worker that may be killed at any time, and is replaced when it is next needed.

import { type Remote, wrap } from "comlink";
import { unzipSync } from "fflate";
import { XzReadableStream } from "xz-decompress";
import type { Api } from "./worker";

/** The worker was killed or has trapped, and whatever it held is gone. */
export class Death extends Error {}

const TOO_DEEP =
  "The code is nested too deeply for the browser's stack, which has room for a few hundred levels. " +
  "A chain of operators or of `else if` is as deep as it is long. Split it, or use cpu0cc.";

interface Life {
  worker: Worker;
  api: Remote<Api>;
  loaded: Promise<void>;
  /** How to fail each call that has not been answered. */
  pending: Set<(death: Death) => void>;
}

async function fetched(name: string): Promise<Response> {
  const response = await fetch(name);
  if (!response.ok) throw new Error(`${name} could not be loaded (status ${response.status})`);
  return response;
}

/** The large files are compressed by the site's build, since not every host would do it, and none as tightly. */
async function unpacked(name: string, type: string): Promise<Response> {
  const body = new XzReadableStream((await fetched(name)).body!);
  return new Response(body, { headers: { "Content-Type": type } });
}

/** Fetched once, so that a later worker is of this very version, whatever the site has become. */
const parts = Promise.all([
  fetched("worker.js").then(async (script) =>
    URL.createObjectURL(new Blob([await script.text()], { type: "text/javascript" })),
  ),
  WebAssembly.compileStreaming(unpacked("engines.bin", "application/wasm")),
  unpacked("library.bin", "application/zip").then(async (zip) => unzipSync(new Uint8Array(await zip.arrayBuffer()))),
]);

export class Engine {
  private life: Life | undefined;

  /** Fails with the engine's own sentence, or with a `Death`. */
  async call<T>(work: (api: Remote<Api>) => Promise<T>, mostSeconds?: number): Promise<T> {
    const [script, module, library] = await parts;
    const life = (this.life ??= this.spawn(script, module, library));
    return new Promise<T>((resolve, reject) => {
      const giveUp = (): void => this.end(life, `The work was given up after ${mostSeconds} seconds.`);
      const timer = mostSeconds === undefined ? undefined : setTimeout(giveUp, 1000 * mostSeconds);
      life.pending.add(reject);
      life.loaded
        .then(() => work(life.api))
        .then(resolve, (error: unknown) => {
          if (typeof error === "string") reject(new Error(error));
          else this.end(life, sentenceOfTrap(error));
        })
        .finally(() => {
          clearTimeout(timer);
          life.pending.delete(reject);
        });
    });
  }

  /** Kills the worker if it is busy. */
  abandon(): void {
    if (this.life?.pending.size) this.end(this.life, "The work was no longer wanted.");
  }

  /** Kills the worker unless it soon finishes what it is doing now. The time that it takes to start is not counted. */
  hurryUp(seconds: number): void {
    const life = this.life;
    const calls = [...(life?.pending ?? [])];
    const judge = (): void => {
      if (life && calls.some((call) => life.pending.has(call))) this.end(life, replaced("it did not answer"));
    };
    const wait = (): void => void setTimeout(judge, 1000 * seconds);
    life?.loaded.then(wait, wait);
  }

  private spawn(script: string, module: WebAssembly.Module, library: Record<string, Uint8Array>): Life {
    const worker = new Worker(script);
    const api = wrap<Api>(worker);
    const life: Life = { worker, api, loaded: api.load(module, library), pending: new Set() };
    worker.addEventListener("error", (event) =>
      this.end(life, replaced(event.message || "its worker could not start")),
    );
    return life;
  }

  private end(life: Life, sentence: string): void {
    life.worker.terminate();
    if (this.life === life) this.life = undefined;
    for (const fail of life.pending) fail(new Death(sentence));
    life.pending.clear();
  }
}

function replaced(cause: string): string {
  return `The engine had to be replaced: ${cause}.`;
}

function sentenceOfTrap(error: unknown): string {
  const text = sentenceOf(error);
  if (/call stack|recursion/.test(text)) return TOO_DEEP;
  return replaced(/unreachable/.test(text) ? "it ran out of memory, or met a bug of its own" : text);
}

export function sentenceOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
