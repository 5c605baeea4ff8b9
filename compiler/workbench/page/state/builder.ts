// Builds the program whenever it changes.

import { batch, effect, signal } from "@preact/signals";
import { Engine, sentenceOf } from "../engines/engine";
import type { Build, Listing, Recipe, Vocabulary } from "../engines/protocol";
import { generation, recipe, tell } from "./store";

const TYPING_MILLISECONDS = 20;
/** Half-typed code is always wrong, so errors wait for a pause. */
const ERROR_MILLISECONDS = 400;
const OUTDATED_BUILD_SECONDS = 5;
export const MOST_BUILD_SECONDS = 30;

export const compiler = new Engine();
export const vocabulary = signal<Vocabulary | null>(null);
export const built = signal<(Build & { recipe: Recipe }) | null>(null);
/** That of the latest build which had no error. */
export const listing = signal<Listing | null>(null);

let latest: { recipe: Recipe; build: Promise<Build> } | undefined;

/** Builds run one at a time, and one that is out of date before its turn is skipped. */
function buildOf(wanted: Recipe): Promise<Build> {
  if (latest?.recipe === wanted) return latest.build;
  if (vocabulary.peek()) compiler.hurryUp(OUTDATED_BUILD_SECONDS);
  const build = Promise.resolve(latest?.build)
    .then(() => {
      if (wanted !== recipe.peek()) throw new Error("The program has changed.");
      return compiler.call((api) => api.build(wanted), MOST_BUILD_SECONDS);
    })
    .catch((error: unknown): Build => {
      const messages = [{ severity: "error" as const, text: sentenceOf(error), place: null, notes: [] }];
      return { messages, printed: "", listing: null, program: undefined };
    });
  latest = { recipe: wanted, build };
  return build;
}

function publish(build: Build, source: Recipe): void {
  if (source !== recipe.peek() || source === built.peek()?.recipe) return;
  batch(() => {
    built.value = { ...build, recipe: source };
    listing.value = build.listing ?? listing.peek();
  });
}

export async function buildNow(wanted: Recipe): Promise<Build> {
  const build = await buildOf(wanted);
  publish(build, wanted);
  return build;
}

export function keepBuilding(): void {
  compiler.call((api) => api.vocabulary()).then((words) => (vocabulary.value = words), tell);
  generation.subscribe(() => batch(() => void (built.value = listing.value = null)));
  effect(() => {
    const wanted = recipe.value;
    const show = (build: Build): void => {
      if (build.program) publish(build, wanted);
      else setTimeout(() => publish(build, wanted), ERROR_MILLISECONDS);
    };
    const timer = setTimeout(() => void buildOf(wanted).then(show), TYPING_MILLISECONDS);
    return () => clearTimeout(timer);
  });
}
