// Colours, completion and help, by a file's suffix.

import { type CompletionContext, type CompletionResult, autocompletion } from "@codemirror/autocomplete";
import { cpp } from "@codemirror/lang-cpp";
import { StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { type Command, type EditorView, type Tooltip, hoverTooltip, keymap } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { notice } from "../state/store";
import { type Help, INSTRUCTIONS, REGISTERS, helpFor } from "./instructions";

/** A language in which the first pattern that matches gives a token its colour. */
function byPatterns(comment: string, rules: [RegExp, string | null][]): Extension {
  const all: typeof rules = [...rules, [/"(\\.|[^"\\])*"?/, "string"], [/-?\d[\w.]*/, "number"], [/[\w.$]+|./, null]];
  return StreamLanguage.define({
    token: (stream) => all.find(([pattern]) => stream.match(pattern))?.[1] ?? null,
    languageData: { commentTokens: { line: comment } },
  });
}

function helpAt(view: EditorView, position: number): (Help & { from: number }) | undefined {
  const line = view.state.doc.lineAt(position);
  const column = position - line.from;
  const words = [
    ...line.text
      .slice(0, 400)
      .replace(/#.*|\/\/.*/, "")
      .matchAll(/[\w.$]+:?/g),
  ];
  const word = words.find(({ index, 0: text }) => index <= column && column <= index + text.length);
  const help = word && helpFor(word[0]);
  return help && { ...help, from: line.from + word.index };
}

function tooltip(view: EditorView, position: number): Tooltip | null {
  const help = helpAt(view, position);
  if (!help) return null;
  const dom = Object.assign(document.createElement("div"), { className: "help" });
  dom.append(Object.assign(document.createElement("code"), { textContent: help.syntax }), help.effect);
  return { pos: help.from, above: true, create: () => ({ dom }) };
}

const helpAtCursor: Command = (view) => {
  const help = helpAt(view, view.state.selection.main.head);
  notice.value = help ? `${help.syntax}: ${help.effect}` : "Put the cursor on an instruction or a register.";
  return true;
};

function complete(context: CompletionContext): CompletionResult | null {
  const word = context.matchBefore(/\$?\w*/)!;
  const before = context.state.sliceDoc(context.state.doc.lineAt(word.from).from, word.from);
  if (/#|\/\//.test(before) || (word.text === "" && !context.explicit)) return null;
  if (word.text.startsWith("$")) {
    return { from: word.from, options: REGISTERS.map(([name, info]) => ({ label: `$${name}`, info })) };
  }
  const options = [...INSTRUCTIONS].map(([label, { syntax, effect }]) => ({
    label,
    detail: syntax.slice(label.length),
    info: effect,
  }));
  return /^(\s*[\w.]+:)?\s*$/.test(before) ? { from: word.from, options } : null;
}

const assembly: Extension = [
  byPatterns("#", [
    [/#(include|define|ifn?def|if|else|endif)\b/, "meta"],
    [/#.*|\/\/.*|\/\*.*?(\*\/|$)/, "comment"],
    [/[\w.$]+(\+0x\w+)?:/, "labelName"],
    [/\$\w+/, "typeName"],
    [/\.\w+/, "meta"],
    [new RegExp(`(${[...INSTRUCTIONS.keys()].join("|")})(?![\\w.])`), "keyword"],
  ]),
  hoverTooltip(tooltip),
  keymap.of([{ key: "F1", run: helpAtCursor }]),
];

const ir = byPatterns(";", [
  [/;.*/, "comment"],
  [/[\w.]+:/, "labelName"],
  [/@[\w.$]+/, "labelName"],
  [/%[\w.]+|v\d+\b/, null],
  [/([if]\d+|ptr|void|float|double)\b/, "typeName"],
  [/[a-z_][\w.]*/, "keyword"],
]);

const toml = byPatterns("#", [
  [/#.*/, "comment"],
  [/\[\w+\]/, "labelName"],
  [/(true|false)\b/, "keyword"],
]);

export const colours = syntaxHighlighting(classHighlighter);
export const listingLanguage = assembly;

export function languageOf(name: string): Extension {
  if (/\.[chi]$/i.test(name)) return cpp();
  if (/\.(s|sx|asm|inc)$/i.test(name)) return [assembly, autocompletion({ override: [complete], icons: false })];
  if (/\.(ir|ll)$/i.test(name)) return ir;
  return /\.toml$/i.test(name) ? toml : [];
}
