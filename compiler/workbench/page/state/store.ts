// The present workspace, as signals. Its parts are kept apart so that a change of view builds nothing.

import { batch, computed, signal } from "@preact/signals";
import { EXAMPLES } from "../../examples";
import { sentenceOf } from "../engines/engine";
import { type Place, type View, type Workspace, completed, recipeOf } from "./workspace";

const first = completed(EXAMPLES[0].sketch);
export const files = signal(first.files);
export const options = signal(first.options);
export const rival = signal(first.rival);
export const launch = signal(first.launch);
export const breakpoints = signal(first.breakpoints);
export const view = signal(first.view);

export const workspace = computed((): Workspace => ({
  version: 1,
  files: files.value,
  options: options.value,
  rival: rival.value,
  launch: launch.value,
  breakpoints: breakpoints.value,
  view: view.value,
}));
export const recipe = computed(() => recipeOf(files.value, options.value, launch.value));
export const tab = computed(() => view.value.tab);
export const activeFile = computed(() => files.value.find((file) => file.name === view.value.file) ?? files.value[0]!);

/** Counts the workspaces that have been opened. */
export const generation = signal(0);
export const cursor = signal<Place | null>(null);
/** The place to which the editor has last been sent. */
export const destination = signal<(Place & { column?: number }) | null>(null);
export const notice = signal("");

export function replaceWorkspace(next: Workspace): void {
  batch(() => {
    files.value = next.files;
    options.value = next.options;
    rival.value = next.rival;
    launch.value = next.launch;
    breakpoints.value = next.breakpoints;
    view.value = next.view;
    destination.value = null;
    generation.value++;
  });
}

export function setView(change: Partial<View>): void {
  view.value = { ...view.peek(), ...change };
}

export function hasFile(name: string | null): boolean {
  return files.peek().some((file) => file.name === name);
}

export function showPlace(place: Place & { column?: number }): void {
  if (!hasFile(place.file)) return;
  batch(() => {
    setView({ file: place.file });
    destination.value = { ...place };
  });
}

export function tell(error: unknown): void {
  notice.value = sentenceOf(error);
}
