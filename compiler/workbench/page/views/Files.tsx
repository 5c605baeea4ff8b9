// The files' tabs, the compiler's messages, and the dialog for opening and downloading.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Message } from "../engines/protocol";
import { built } from "../state/builder";
import * as disk from "../state/files";
import { snapshot } from "../state/runner";
import { drafts, forget, open } from "../state/storage";
import { activeFile, files, setView, tell } from "../state/store";
import { type SourceFile, completed } from "../state/workspace";
import { Dialog, PlaceLink, Tabs } from "./parts";

function NameDialog({ file, onClose }: { file: SourceFile | undefined; onClose: () => void }): JSX.Element {
  const [name, setName] = useState(file?.name ?? disk.unusedName("new.c"));
  const fault = name === file?.name ? "" : disk.faultOfName(name);
  const submit = (event: Event): void => {
    event.preventDefault();
    try {
      if (file) disk.renameFile(file.name, name);
      else disk.addFile({ name, text: "" });
      onClose();
    } catch (error) {
      tell(error);
    }
  };
  return (
    <Dialog title={file ? `Rename or delete ${file.name}` : "New file"} onClose={onClose}>
      <form class="row" onSubmit={submit}>
        <input
          class="grow"
          data-first
          aria-label="Name"
          value={name}
          onInput={(event) => setName(event.currentTarget.value)}
        />
        <button class="primary" disabled={fault !== ""}>
          {file ? "Rename" : "Add"}
        </button>
        {file && files.value.length > 1 && (
          <button type="button" onClick={() => (disk.renameFile(file.name, null), onClose())}>
            Delete for good
          </button>
        )}
      </form>
      <p class={fault ? "complaint" : "dim"} role="status">
        {fault || "The suffix gives the language: .c and .h, .s or .S for assembly, .ir, .ll, or .toml for a machine."}
      </p>
    </Dialog>
  );
}

export function FileTabs(): JSX.Element {
  const [naming, setNaming] = useState<{ file?: SourceFile }>();
  return (
    <div class="strip">
      <Tabs
        label="Open files"
        all={files.value.map((file) => file.name)}
        chosen={activeFile.value.name}
        onChoose={(file) => setView({ file })}
      />
      <button class="quiet" aria-label="New file" title="New file" onClick={() => setNaming({})}>
        +
      </button>
      <button
        class="quiet"
        aria-label="Rename or delete"
        title="Rename or delete"
        onClick={() => setNaming({ file: activeFile.value })}
      >
        ⋯
      </button>
      {naming && <NameDialog file={naming.file} onClose={() => setNaming(undefined)} />}
    </div>
  );
}

function Problem({ message: { severity, place, text, notes } }: { message: Message }): JSX.Element {
  return (
    <li>
      <b class={severity}>{severity === "info" ? "note" : severity}</b> {place && <PlaceLink {...place} />} {text}
      {notes.length > 0 && (
        <ul>
          {notes.map((note, index) => (
            <Problem key={index} message={note} />
          ))}
        </ul>
      )}
    </li>
  );
}

export function Problems(): JSX.Element {
  const messages = built.value?.messages ?? [];
  return (
    <ul class="problems" aria-label="Problems" aria-live="polite" tabIndex={messages.length > 0 ? 0 : -1}>
      {messages.map((message, index) => (
        <Problem key={index} message={message} />
      ))}
    </ul>
  );
}

function Picker({ label, where, onDone }: { label: string; where: "alone" | "here"; onDone: () => void }): JSX.Element {
  const pick = (): void => {
    const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
    input.onchange = () => void disk.openFromDisk([...(input.files ?? [])], where).then(onDone, tell);
    input.click();
  };
  return <button onClick={pick}>{label}</button>;
}

function Downloads(): JSX.Element {
  const [now, file] = [snapshot.value, activeFile.value];
  const button = (label: string, work: () => unknown, isPossible = true): JSX.Element => (
    <button disabled={!isPossible} onClick={() => void Promise.resolve().then(work).catch(tell)}>
      {label}
    </button>
  );
  return (
    <div class="downloads">
      <span class="dim">Sources</span>
      <div class="row">
        {button(file.name, () => disk.downloadSource(file))}
        {button("All, as a zip file", disk.downloadSources)}
      </div>
      <span class="dim">Compiled</span>
      <div class="row">
        {button("ELF executable", disk.downloadExecutable)}
        {button("Hex image", () => disk.downloadCompiled("cpu0.hex", "hex"))}
        {button("Assembly", () => disk.downloadCompiled("program.s", "assembly"))}
        {button("IR", () => disk.downloadCompiled("program.ir", "ir"))}
        {button("LLVM IR", () => disk.downloadCompiled("program.ll", "llvm"))}
        {button("Passes page", () => disk.downloadCompiled("explain.html", "explain"))}
      </div>
      <span class="dim">Of the run</span>
      <div class="row">
        {button("Output", () => disk.downloadOfRun("output.txt", "output"), now !== null)}
        {button("Statistics, as JSON", () => disk.downloadOfRun("run.json", "json"), now !== null)}
        {button("Display", () => disk.downloadOfRun("display.png", "display"), now?.hasDevices === true)}
        {button("Profile page", () => disk.downloadOfRun("report.html", "report"), now !== null)}
      </div>
    </div>
  );
}

export function FilesDialog({ onClose }: { onClose: () => void }): JSX.Element {
  const [all, setAll] = useState(drafts);
  const blank = (): void =>
    open(completed({ files: [{ name: "main.c", text: "int main(void) {\n    return 0;\n}\n" }] }));
  return (
    <Dialog title="Files" onClose={onClose}>
      <h3>Open</h3>
      <div class="row">
        <Picker label="Open from disk…" where="alone" onDone={onClose} />
        <Picker label="Add to these files…" where="here" onDone={onClose} />
        <button onClick={() => (blank(), onClose())}>Start afresh</button>
        <span class="dim">Sources, objects, ELF executables or hex images.</span>
      </div>
      <h3>Download</h3>
      <Downloads />
      <h3>Drafts in this browser</h3>
      {all.length === 0 && <p class="dim">Whatever you edit is kept here.</p>}
      {all.map((draft) => {
        const names = draft.workspace.files.map((file) => file.name).join(", ");
        return (
          <div class="row draft" key={draft.key}>
            <button class="link" onClick={() => (open(draft), onClose())}>
              {names}
            </button>
            <span class="dim grow">{new Date(draft.savedAt).toLocaleString()}</span>
            <button class="quiet" aria-label={`Delete ${names}`} onClick={() => (forget(draft), setAll(drafts()))}>
              Delete
            </button>
          </div>
        );
      })}
    </Dialog>
  );
}
