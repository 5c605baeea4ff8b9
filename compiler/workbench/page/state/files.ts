// Files coming from the disk, going to it, and being named.

import { batch } from "@preact/signals";
import { zipSync } from "fflate";
import type { CompilerProduct, RunProduct } from "../engines/protocol";
import { MOST_BUILD_SECONDS, buildNow, compiler } from "./builder";
import { simulator } from "./runner";
import { open } from "./storage";
import { breakpoints, files, hasFile, launch, notice, options, recipe, rival, setView } from "./store";
import { FILE_NAME, MOST_FILES, SOURCE_NAME, type SourceFile, binaryText, bytesOf, completed } from "./workspace";

const MOST_BYTES = 4 << 20;

/** What is wrong with this as the name of one more file, if anything. */
export function faultOfName(name: string): string {
  if (!FILE_NAME.test(name)) return "Use up to 80 letters, digits and the signs _ . + - and start with a letter.";
  return hasFile(name) ? "There is a file of that name already." : "";
}

export function unusedName(wanted: string, taken = files.peek()): string {
  const plain = wanted
    .replace(/[^\p{L}\p{N}_.+-]/gu, "_")
    .slice(-70)
    .replace(/^[.+-]|^$/, "_$&");
  for (let number = 1; ; number++) {
    const name = number === 1 ? plain : plain.replace(/(\.[^.]*)?$/, `-${number}$1`);
    if (!taken.some((file) => file.name === name)) return name;
  }
}

export function addFile(file: SourceFile): void {
  if (files.peek().length >= MOST_FILES) throw new Error(`A workspace has at most ${MOST_FILES} files.`);
  batch(() => {
    files.value = [...files.peek(), file];
    setView({ file: file.name });
  });
}

/** With no new name, the file is deleted. */
export function renameFile(old: string, name: string | null): void {
  batch(() => {
    files.value = files.peek().flatMap((file) => (file.name !== old ? file : name ? { ...file, name } : []));
    breakpoints.value = breakpoints.peek().flatMap((at) => (at.file !== old ? at : name ? { ...at, file: name } : []));
    for (const side of [options, rival]) {
      const machine = name?.endsWith(".toml") ? name : "pipeline";
      if (side.peek().machine === old) side.value = { ...side.peek(), machine };
    }
    if (launch.peek().against === old) launch.value = { ...launch.peek(), against: name ?? "" };
    setView({ file: name ?? "" });
  });
}

async function read(file: File): Promise<SourceFile> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const isBinary = ["\x7fELF", "!<ar"].includes(binaryText(bytes.subarray(0, 4))) || /\.bin$/i.test(file.name);
  if (isBinary) return { name: file.name, text: binaryText(bytes), isBinary };
  const text = await compiler.call((api) => api.decode(bytes));
  if (text.includes("\ufffd")) notice.value = `${file.name} is not all UTF-8, so some of its characters became \ufffd.`;
  return { name: file.name, text };
}

/** The name of a source such as `a.ll` that has `a.s` or `a.el.o` beside it, which could hardly be linked with it. */
function sourceAmong(all: SourceFile[]): string {
  const names = all.map((file) => file.name);
  const hasOutput = (source: string): boolean =>
    names.some((name) => /\.(s|o)$/.test(name) && name.startsWith(source.replace(SOURCE_NAME, ".")));
  const sources = names.filter((name) => SOURCE_NAME.test(name) && hasOutput(name));
  return sources.find((name) => !name.endsWith(".c")) ?? sources[0] ?? "";
}

/** The files become a workspace of their own, or join this one. None replaces another. */
export async function openFromDisk(chosen: File[], where: "alone" | "here"): Promise<void> {
  const all = where === "here" ? [...files.peek()] : [];
  if (chosen.length === 0) return;
  if (all.length + chosen.length > MOST_FILES) throw new Error(`A workspace has at most ${MOST_FILES} files.`);
  if (chosen.reduce((size, file) => size + file.size, 0) > MOST_BYTES) {
    throw new Error(`The workbench opens at most ${MOST_BYTES >> 20} MiB. Larger programs need cpu0cc and cpu0sim.`);
  }
  for (const file of await Promise.all(chosen.map(read))) all.push({ ...file, name: unusedName(file.name, all) });
  const against = sourceAmong(all);
  if (where === "alone")
    return open(completed({ files: all, options: { level: options.peek().level }, launch: { against } }));
  // A choice that was made about the earlier files stands.
  if (!launch.peek().against && !sourceAmong(files.peek())) launch.value = { ...launch.peek(), against };
  files.value = all;
  setView({ file: all.at(-1)!.name });
}

function download(name: string, contents: string | Uint8Array): void {
  const link = document.createElement("a");
  const part = typeof contents === "string" ? contents : contents.slice();
  link.href = URL.createObjectURL(new Blob([part], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function downloadSource(file: SourceFile): void {
  download(file.name, bytesOf(file));
}

export function downloadSources(): void {
  const { input } = launch.peek();
  const all = [...files.peek(), ...(input ? [{ name: unusedName("input.txt"), text: input }] : [])];
  download("sources.zip", zipSync(Object.fromEntries(all.map((file) => [file.name, bytesOf(file)]))));
}

export async function downloadExecutable(): Promise<void> {
  const { program } = await buildNow(recipe.peek());
  if (!program) throw new Error("There is no executable while the program has errors.");
  download("a.out", program);
}

export async function downloadCompiled(name: string, kind: CompilerProduct): Promise<void> {
  download(name, await compiler.call((api) => api.compilerProduct(recipe.peek(), kind), MOST_BUILD_SECONDS));
}

export async function downloadOfRun(name: string, kind: RunProduct): Promise<void> {
  download(name, await simulator.call((api) => api.runProduct(kind)));
}
