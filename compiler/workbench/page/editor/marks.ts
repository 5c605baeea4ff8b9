// What is drawn on the lines of an editor: tints, breakpoints and the compiler's messages.

import type { Diagnostic } from "@codemirror/lint";
import { type EditorState, type Extension, RangeSet, StateEffect, StateField, type Text } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  GutterMarker,
  gutter,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import type { Message } from "../engines/protocol";

/** A line, its CSS class, and perhaps a badge for its end. */
export type Tint = [line: number, name: string, badge?: string];

/** Replaces all tints. */
export const setTints = StateEffect.define<Tint[]>();

export const tints = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(old, { effects, changes, newDoc }) {
    const wanted = effects.find((effect) => effect.is(setTints))?.value;
    const lines = wanted?.filter(([line]) => line >= 1 && line <= newDoc.lines);
    const ranges = lines?.map(([line, name, badge]) =>
      Decoration.line({ class: name, attributes: badge ? { "data-badge": badge } : {} }).range(newDoc.line(line).from),
    );
    return ranges ? Decoration.set(ranges, true) : old.map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});

const dot = new (class extends GutterMarker {
  override elementClass = "breakpoint";
})();

const setBreakpoints = StateEffect.define<number[]>();

function dotsAt(lines: number[], text: Text): RangeSet<GutterMarker> {
  const present = lines.filter((line) => line >= 1 && line <= text.lines);
  return RangeSet.of(
    present.map((line) => dot.range(text.line(line).from)),
    true,
  );
}

/** Breakpoints move with their lines as the text is edited. */
const dots = StateField.define<RangeSet<GutterMarker>>({
  create: () => RangeSet.empty as RangeSet<GutterMarker>,
  update(old, { effects, changes, newDoc, startState }) {
    const wanted = effects.find((effect) => effect.is(setBreakpoints))?.value;
    if (wanted || changes.empty) return wanted ? dotsAt(wanted, newDoc) : old;
    const moved = (line: number): number => newDoc.lineAt(changes.mapPos(startState.doc.line(line).from, 1)).number;
    return dotsAt([...new Set(breakpointLines(startState).map(moved))], newDoc);
  },
});

export function breakpointLines(state: EditorState): number[] {
  const lines = [];
  for (const at = state.field(dots).iter(); at.value; at.next()) lines.push(state.doc.lineAt(at.from).number);
  return lines;
}

function toggle(view: EditorView, position: number): boolean {
  const [line, lines] = [view.state.doc.lineAt(position).number, breakpointLines(view.state)];
  const next = lines.includes(line) ? lines.filter((other) => other !== line) : [...lines, line];
  view.dispatch({ effects: setBreakpoints.of(next) });
  return true;
}

/** The line numbers, with a breakpoint for a click on one. */
export function margin(lines: number[]): Extension {
  const domEventHandlers = {
    mousedown: (view: EditorView, line: { from: number }): boolean => toggle(view, line.from),
  };
  return [
    dots.init((state) => dotsAt(lines, state.doc)),
    gutter({
      class: "breakpoints",
      markers: (view) => view.state.field(dots),
      renderEmptyElements: true,
      domEventHandlers,
    }),
    lineNumbers({ domEventHandlers }),
    keymap.of([{ key: "F9", run: (view) => toggle(view, view.state.selection.main.head) }]),
  ];
}

export function diagnosticsIn(file: string, text: Text, messages: Message[]): Diagnostic[] {
  return messages.flatMap(({ severity, text: words, place, notes }) => {
    if (place?.file !== file) return [];
    const line = text.line(Math.max(1, Math.min(place.line, text.lines)));
    const column = Math.max(0, Math.min(place.column - 1, line.length));
    // A column may count bytes, and then lies to the right of what it means.
    const found = place.marked?.trim() ? line.text.lastIndexOf(place.marked, column) : -1;
    const from = line.from + (found < 0 ? column : found);
    const to = Math.min(line.to, from + (found < 0 ? 1 : place.marked!.length));
    return { from, to, severity, message: [words, ...notes.map((note) => note.text)].join("\n") };
  });
}
