// The program's machine code, linked line by line with its source.

import { defaultKeymap } from "@codemirror/commands";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, type ViewUpdate, keymap, lineNumbers } from "@codemirror/view";
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { CodeRow, Listing } from "../engines/protocol";
import { cursor, showPlace } from "../state/store";
import { hex } from "../views/format";
import { colours, listingLanguage } from "./languages";
import { type Tint, setTints, tints } from "./marks";

interface Line {
  text: string;
  row?: CodeRow;
}

function linesOf({ rows, ownBytes }: Listing): Line[] {
  const lines = rows.flatMap((row, index): Line[] => {
    const isNewLine = row.line !== null && (row.label !== null || row.line !== rows[index - 1]?.line);
    const code = `    ${row.text.replace(/^\S+/, (name) => name.padEnd(6))}`;
    const own = { text: isNewLine ? `${code.padEnd(36)} # line ${row.line}` : code, row };
    return row.label === null ? [own] : [{ text: `${row.label}:` }, own];
  });
  const missing = ownBytes / 4 - rows.length;
  return missing > 0 ? [...lines, { text: `# and ${missing} more instructions` }] : lines;
}

export function Code({
  listing,
  label,
  pc,
}: {
  listing: Listing;
  label: string;
  pc?: number | undefined;
}): JSX.Element {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const lines = useMemo(() => linesOf(listing), [listing]);
  const latest = useRef(lines);
  latest.current = lines;

  useLayoutEffect(() => {
    const address = (number: number): string => {
      const row = latest.current[number - 1]?.row;
      return row ? hex(row.address, 4) : number > latest.current.length ? "00000" : "";
    };
    const follow = ({ state, transactions }: ViewUpdate): void => {
      const row = latest.current[state.doc.lineAt(state.selection.main.head).number - 1]?.row;
      const isChosen = transactions.some((transaction) => transaction.isUserEvent("select"));
      if (isChosen && row?.file && row.line) showPlace({ file: row.file, line: row.line });
    };
    const extensions = [
      [EditorState.readOnly.of(true), lineNumbers({ formatNumber: address }), tints, colours, listingLanguage],
      keymap.of([...defaultKeymap, ...searchKeymap]),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of(follow),
    ];
    view.current = new EditorView({ parent: parent.current!, extensions });
    return () => view.current?.destroy();
  }, [label]);

  useLayoutEffect(() => {
    const insert = lines.map((line) => line.text).join("\n");
    view.current?.dispatch({ changes: { from: 0, to: view.current.state.doc.length, insert } });
  }, [lines, label]);

  const place = cursor.value;
  useLayoutEffect(() => {
    const where = (test: (row: CodeRow) => boolean, tint: string): Tint[] =>
      lines.flatMap(({ row }, index): Tint[] => (row && test(row) ? [[index + 1, tint]] : []));
    const wanted = [
      ...where((row) => row.address === pc, "current"),
      ...where((row) => row.address !== pc && row.file === place?.file && row.line === place.line, "chosen"),
    ];
    const editor = view.current!;
    const first = wanted[0] && !editor.hasFocus ? editor.state.doc.line(wanted[0][0]).from : undefined;
    const scroll = first === undefined ? [] : [EditorView.scrollIntoView(first, { yMargin: 120 })];
    editor.dispatch({ effects: [setTints.of(wanted), ...scroll] });
  }, [lines, place, pc]);

  return <div class="editor listing" ref={parent} />;
}
