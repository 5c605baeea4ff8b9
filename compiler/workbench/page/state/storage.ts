// Keeps work in the browser.
//
// A tab's own state is in its session storage, so a reload always gets it back. Whatever has been
// edited is also a *draft* in local storage. A tab writes only over the very revision that it has
// read; if another tab came first it starts a new draft, so neither loses anything.

import { effect } from "@preact/signals";
import * as v from "valibot";
import { notice, replaceWorkspace, workspace } from "./store";
import { Workspace } from "./workspace";

const PREFIX = `cpu0:${new URL(".", location.href).pathname}:`;
const OWN = `${PREFIX}tab`;
const DRAFT = `${PREFIX}draft:`;
const DELAY_MILLISECONDS = 200;

const Draft = v.object({ key: v.string(), revision: v.string(), savedAt: v.number(), workspace: Workspace });
export type Draft = v.InferOutput<typeof Draft>;

/** The draft that this tab last read or wrote, or would write. */
let base: Draft = unsaved(workspace.peek());

function unique(): string {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}

function unsaved(contents: Workspace): Draft {
  return { key: DRAFT + unique(), revision: "", savedAt: 0, workspace: contents };
}

/** Storage may be forbidden or damaged, and then holds nothing. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

function read(storage: "localStorage" | "sessionStorage", key: string): Draft | undefined {
  return attempt(() => v.parse(Draft, JSON.parse(window[storage].getItem(key) ?? "")));
}

/** The latest first. */
export function drafts(): Draft[] {
  const keys = (attempt(() => Object.keys(localStorage)) ?? []).filter((key) => key.startsWith(DRAFT));
  return keys.flatMap((key) => read("localStorage", key) ?? []).sort((one, other) => other.savedAt - one.savedAt);
}

export function forget(draft: Draft): void {
  localStorage.removeItem(draft.key);
}

function save(): void {
  const now = workspace.peek();
  const work = (all: Workspace): string => JSON.stringify({ ...all, view: null, moment: null, deeds: null });
  const isWorthKeeping = base.revision !== "" || now.files !== base.workspace.files;
  try {
    if (isWorthKeeping && work(now) !== work(base.workspace)) {
      const stored = read("localStorage", base.key);
      const key = stored && stored.revision !== base.revision ? DRAFT + unique() : base.key;
      const draft = { key, revision: unique(), savedAt: Date.now(), workspace: now };
      // This comes first, so that a reload is safe even if local storage is full.
      sessionStorage.setItem(OWN, JSON.stringify(draft));
      localStorage.setItem(key, JSON.stringify(draft));
      base = draft;
    }
    sessionStorage.setItem(OWN, JSON.stringify({ ...base, workspace: now }));
  } catch {
    notice.value = "The browser would not save your work. Download it, or delete old drafts, under Files.";
  }
}

/** What was open stays among the drafts. */
export function open(next: Workspace | Draft): void {
  save();
  base = "key" in next ? next : unsaved(next);
  replaceWorkspace(base.workspace);
}

export function restoreAndKeepSaving(): void {
  base = read("sessionStorage", OWN) ?? drafts()[0] ?? base;
  replaceWorkspace(base.workspace);
  effect(() => {
    void workspace.value;
    const timer = setTimeout(save, DELAY_MILLISECONDS);
    return () => clearTimeout(timer);
  });
  addEventListener("pagehide", save);
  document.addEventListener("visibilitychange", save);
}
