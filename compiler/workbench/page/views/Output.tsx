// The console, and what the simulator's checks have found.

import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Finding, Snapshot, Suspect } from "../engines/protocol";
import { built } from "../state/builder";
import { motion, order, snapshot } from "../state/runner";
import { hasFile } from "../state/store";
import { grouped, hex } from "./format";
import { Empty, PlaceLink } from "./parts";

function Typing(): JSX.Element {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => field.current?.focus(), []);
  const send = (ending: string): void => {
    void order({ type: field.current!.value + ending });
    field.current!.value = "";
  };
  const onKey = (event: KeyboardEvent): void => {
    if (event.key === "d" && event.ctrlKey) send("");
    else if (event.key === "Enter" && !event.ctrlKey && !event.metaKey && !event.isComposing) send("\n");
    else return;
    event.preventDefault();
  };
  return (
    <div class="row typing">
      <input
        ref={field}
        class="grow"
        aria-label="Input of the program"
        placeholder="Type a line, and press Enter"
        spellcheck={false}
        onKeyDown={onKey}
      />
      <button title="Ctrl+D" onClick={() => send("")}>
        End of input
      </button>
    </div>
  );
}

/** A line that starts with a place in one of the files, as that of a failed `assert` does, leads there. */
function withPlaces(text: string): (string | JSX.Element)[] {
  return text.split(/^([^\s:]+:[1-9]\d{0,8})(?=:)/m).map((part, index) => {
    const [file = "", line] = part.split(":");
    return index % 2 === 1 && hasFile(file) ? <PlaceLink key={index} file={file} line={Number(line)} /> : part;
  });
}

function Console({ now }: { now: Snapshot }): JSX.Element {
  const box = useRef<HTMLPreElement>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    if (isAtEnd.current) box.current?.scrollTo(0, box.current.scrollHeight);
  });
  return (
    <pre
      ref={box}
      class="console"
      role="log"
      aria-live="off"
      aria-label="Console"
      tabIndex={0}
      onScroll={({ currentTarget: it }) => (isAtEnd.current = it.scrollTop + it.clientHeight > it.scrollHeight - 30)}
    >
      {now.hiddenBytes > 0 && (
        <i class="dim">{`${grouped(now.hiddenBytes)} earlier bytes can be downloaded, under Files.\n`}</i>
      )}
      {now.console.map(([stream, text], index) => (
        <span key={index} class={stream}>
          {stream === "errors" ? withPlaces(text) : text}
        </span>
      ))}
      {now.console.length === 0 && now.hasEnded && <i class="dim">The program wrote nothing.</i>}
    </pre>
  );
}

/** An object has no lines, so the offset tells which instruction it is. */
function SuspectRow({ suspect, rank }: { suspect: Suspect; rank: number }): JSX.Element {
  const { pc, symbol, offset, file, line, instruction } = suspect;
  return (
    <li>
      suspect {rank}: {symbol === null ? hex(pc) : `${symbol}+0x${hex(offset ?? 0, 1)}`}{" "}
      <PlaceLink file={file} line={line} /> <code>{instruction}</code>
    </li>
  );
}

function FindingRow({ finding }: { finding: Finding }): JSX.Element {
  const { severity, kind, message, instruction, backtrace, source } = finding;
  // A fault that follows from a wrong value has the same suspects.
  const suspects = kind === "wrong-value" ? finding.suspects : [];
  const frames = [finding, ...backtrace].filter((frame, index, all) => index < 2 || frame.pc !== all[index - 1]?.pc);
  return (
    <li>
      <b class={severity === "fault" ? "error" : "warning"}>
        {severity} [{kind}]
      </b>{" "}
      {message}
      <ul>
        {frames.map((frame, index) => (
          <li key={index}>
            {index === 0 ? "in" : "called from"} {frame.symbol ?? hex(frame.pc)}{" "}
            <PlaceLink file={frame.file} line={frame.line} /> {index === 0 && <code>{instruction}</code>}
          </li>
        ))}
        {source && (
          <li>
            in the source, {source.function} <PlaceLink file={source.file} line={source.line} />{" "}
            <code>{source.text}</code>
          </li>
        )}
        {suspects?.map((suspect, index) => (
          <SuspectRow key={suspect.pc} suspect={suspect} rank={index + 1} />
        ))}
      </ul>
    </li>
  );
}

export function Output(): JSX.Element {
  const now = snapshot.value;
  const hasAsked = useRef(false);
  if (!now) {
    hasAsked.current = false;
    const hasErrors = built.value !== null && !built.value.program;
    return (
      <Empty>
        <p>
          {hasErrors
            ? "Mend the errors that are listed under the editor, then press Run."
            : "Press Run, and the output appears here."}
        </p>
        {!hasErrors && (
          <p class="dim">The compiler and the simulator run in this page. Examples has a program for each lesson.</p>
        )}
      </Empty>
    );
  }
  // The field stays between two lines of input, so that it keeps the focus and takes typing ahead.
  hasAsked.current = motion.value === "waiting" || (hasAsked.current && motion.value === "moving");
  const { findings, comparison } = now.summary;
  return (
    <>
      <Console now={now} />
      {hasAsked.current && <Typing />}
      {comparison && comparison.verdict !== "differs" && (
        <p class={`problems verdict ${comparison.verdict === "agrees" ? "good" : "warning"}`}>
          Checked against the source: {comparison.message}
        </p>
      )}
      {findings.length > 0 && (
        <ul class="problems findings" aria-label="Findings" tabIndex={0}>
          {findings.toReversed().map((finding, index) => (
            <FindingRow key={index} finding={finding} />
          ))}
          {now.findingCount > findings.length && <li>The JSON under Files has all {now.findingCount} findings.</li>}
        </ul>
      )}
    </>
  );
}

/** Keeps the output in sight, under the editor, while another view is open. */
export function DockedOutput(): JSX.Element | null {
  const now = snapshot.value;
  const hasAny = now && (now.console.length > 0 || now.findingCount > 0 || motion.value === "waiting");
  return hasAny ? (
    <div class="docked">
      <Output />
    </div>
  ) : null;
}
