// The editor of the active file. Each file keeps its own state, and with it its history of undo.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, type ViewUpdate, highlightActiveLine, highlightSpecialChars, keymap } from "@codemirror/view";
import { batch, effect, untracked } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { built, listing } from "../state/builder";
import { currentPlace, difference, isCurrent, snapshot } from "../state/runner";
import { activeFile, breakpoints, cursor, destination, files, generation, recipe } from "../state/store";
import type { SourceFile } from "../state/workspace";
import { STAGES, clockOf, colourOf } from "../views/clock";
import { colours, languageOf } from "./languages";
import { type Tint, breakpointLines, diagnosticsIn, margin, setTints, tints } from "./marks";

/** Ctrl+Enter runs the program, and F8 steps. */
const KEYS = [
  ...closeBracketsKeymap,
  ...defaultKeymap,
  ...historyKeymap,
  ...searchKeymap,
  ...lintKeymap,
  indentWithTab,
].filter(({ key }) => key !== "Mod-Enter" && key !== "F8");

const LONG_SELECTION = 500;

/** Left to itself, Chromium takes seconds to type over a long line with thousands of coloured pieces. */
const typingOver = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    const { from, to } = view.state.selection.main;
    if (inputType !== "insertText" || data === null || to - from < LONG_SELECTION || view.state.readOnly) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

function linesIn(name: string): number[] {
  return breakpoints.peek().flatMap(({ file, line }) => (file === name ? line : []));
}

function report(name: string, { state, docChanged }: ViewUpdate): void {
  const [lines, line] = [breakpointLines(state), state.doc.lineAt(state.selection.main.head).number];
  batch(() => {
    if (docChanged)
      files.value = files.peek().map((file) => (file.name === name ? { name, text: state.doc.toString() } : file));
    if (lines.join() !== linesIn(name).join()) {
      const others = breakpoints.peek().filter(({ file }) => file !== name);
      breakpoints.value = [...others, ...lines.map((line) => ({ file: name, line }))];
    }
    if (cursor.peek()?.file !== name || cursor.peek()?.line !== line) cursor.value = { file: name, line };
  });
}

function stateOf({ name, text, isBinary }: SourceFile): EditorState {
  return EditorState.create({
    doc: isBinary ? `A binary file of ${text.length} bytes.\nThe Assembly tab shows the program's code.` : text,
    extensions: [
      [margin(linesIn(name)), tints, colours, highlightActiveLine(), highlightSpecialChars()],
      [
        history(),
        indentUnit.of("    "),
        indentOnInput(),
        bracketMatching(),
        closeBrackets(),
        keymap.of(KEYS),
        typingOver,
      ],
      isBinary ? EditorState.readOnly.of(true) : languageOf(name),
      EditorView.contentAttributes.of({ "aria-label": `Source of ${name}`, tabindex: "0" }),
      EditorView.updateListener.of((update) => report(name, update)),
    ],
  });
}

/** While the pipeline is shown, each line says which stages its instructions are in. */
function stageBadges(name: string): Tint[] {
  const panel = snapshot.value?.panel.pipeline;
  if (!panel?.diagram || !isCurrent.value) return [];
  const badges = new Map<number, Tint>();
  for (const [stage, occupant] of clockOf(panel.diagram, panel.clock).stages.entries()) {
    const code = listing.value?.rows.find((row) => row.address === occupant?.row.pc);
    if (!occupant || code?.file !== name || code.line === null) continue;
    const others = badges.get(code.line)?.[2] ?? "";
    badges.set(code.line, [code.line, colourOf(occupant.row), `${others} ${STAGES[stage]}`.trim()]);
  }
  return [...badges.values()];
}

/** The instructions that may be wrong, by rank, and the line at which the source was. */
function suspectBadges(name: string): Tint[] {
  const { suspects = [], source } = difference.value ?? {};
  const places = [
    ...suspects.map((place, index) => ({ ...place, badge: `suspect ${index + 1}` })),
    { ...source, badge: "differs" },
  ];
  // Of two badges on one line the later shows.
  return places
    .toReversed()
    .flatMap(({ file, line, badge }): Tint[] => (file === name && line ? [[line, "suspect", badge]] : []));
}

/** Makes the view follow the signals, and gives the means to stop that. */
function connect(view: EditorView): (() => void)[] {
  const parked = new Map<string, EditorState>();
  let shown = { name: "", generation: -1 };
  /** Each reaction first shows the right file, and never runs inside an update of the view. */
  const react = (work: (name: string) => void, ...sources: { value: unknown }[]): (() => void) =>
    effect(() => {
      for (const source of sources) void source.value;
      queueMicrotask(() => untracked(() => work(showActiveFile())));
    });

  function showActiveFile(): string {
    const file = activeFile.value;
    if (file.name === shown.name && generation.value === shown.generation) return file.name;
    if (generation.value === shown.generation) parked.set(shown.name, view.state);
    else parked.clear();
    shown = { name: file.name, generation: generation.value };
    const old = parked.get(file.name);
    view.setState(old?.doc.toString() === file.text ? old : stateOf(file));
    return file.name;
  }

  function showMessages(name: string): void {
    if (built.value?.recipe !== recipe.value) return;
    view.dispatch(setDiagnostics(view.state, diagnosticsIn(name, view.state.doc, built.value.messages)));
  }

  function showCurrentLine(name: string): void {
    const [place, tint] = [currentPlace.value, snapshot.value?.summary.outcome === "fault" ? "faulted" : "current"];
    const badges = [...suspectBadges(name), ...stageBadges(name)];
    view.dispatch({ effects: setTints.of(place?.file === name ? [[place.line, tint], ...badges] : badges) });
  }

  function goToDestination(name: string): void {
    const place = destination.value;
    if (place?.file !== name) return;
    const line = view.state.doc.line(Math.max(1, Math.min(place.line, view.state.doc.lines)));
    const anchor = Math.min(line.to, line.from + Math.max(0, (place.column ?? 1) - 1));
    view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { yMargin: 80 }) });
    if (place.column !== undefined) view.focus();
  }

  return [
    react(showMessages, activeFile, generation, built),
    react(showCurrentLine, activeFile, currentPlace, snapshot, difference),
    react(goToDestination, destination),
  ];
}

export function Editor(): JSX.Element {
  const parent = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const view = new EditorView({ parent: parent.current! });
    const stops = connect(view);
    return () => {
      for (const stop of stops) stop();
      view.destroy();
    };
  }, []);
  return <div class="editor" ref={parent} />;
}
