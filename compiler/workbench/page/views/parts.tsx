// The small controls that several views share.

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Engine, sentenceOf } from "../engines/engine";
import type { Outcome } from "../engines/protocol";
import { stepThrough } from "../state/runner";
import { hasFile, notice, showPlace } from "../state/store";

interface Parent {
  children: ComponentChildren;
}

/** A notice that comes while it is open is shown inside, since the page behind it is inert. */
export function Dialog({ title, onClose, children }: Parent & { title: string; onClose: () => void }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const [opener, element] = [document.activeElement, dialog.current!];
    notice.value = "";
    element.showModal();
    element.querySelector<HTMLElement>("[data-first]")?.focus();
    return () => {
      element.close();
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, []);
  return (
    <dialog
      ref={dialog}
      aria-label={title}
      onCancel={onClose}
      onMouseDown={(event) => event.target === dialog.current && onClose()}
    >
      <div class="heading">
        <h2>{title}</h2>
        <button class="quiet" aria-label="Close" onClick={onClose}>
          ✕
        </button>
      </div>
      <div class="body">
        {notice.value && (
          <p role="alert" class="complaint">
            {notice.value}
          </p>
        )}
        {children}
      </div>
    </dialog>
  );
}

/** Only the chosen tab is a stop for the Tab key; the arrows reach the others. */
export function Tabs<T extends string>(props: {
  label: string;
  all: readonly T[];
  chosen: T;
  onChoose: (tab: T) => void;
}): JSX.Element {
  const { label, all, chosen, onChoose } = props;
  const list = useRef<HTMLDivElement>(null);
  const move = (event: KeyboardEvent): void => {
    const index = all.indexOf(chosen);
    const wanted = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[event.key];
    if (wanted === undefined) return;
    const next = (wanted + all.length) % all.length;
    event.preventDefault();
    onChoose(all[next]!);
    list.current?.querySelectorAll("button")[next]?.focus();
  };
  return (
    <div ref={list} role="tablist" aria-label={label} onKeyDown={move}>
      {all.map((name) => (
        <button
          key={name}
          role="tab"
          data-name={name}
          aria-selected={name === chosen}
          tabIndex={name === chosen ? 0 : -1}
          onClick={() => onChoose(name)}
        >
          {name}
        </button>
      ))}
    </div>
  );
}

export function Choice<T extends string>(props: {
  label: string;
  value: T;
  all: readonly T[];
  names?: Record<T, string>;
  onChoose: (value: T) => void;
}): JSX.Element {
  const { label, value, all, names, onChoose } = props;
  return (
    <select
      aria-label={label}
      title={label}
      value={value}
      onChange={(event) => onChoose(event.currentTarget.value as T)}
    >
      {(all.includes(value) ? all : [value, ...all]).map((each) => (
        <option key={each} value={each}>
          {names?.[each] ?? each}
        </option>
      ))}
    </select>
  );
}

/** A titled box that the keyboard can scroll. */
export function Card({
  title,
  name = "",
  tools,
  children,
}: Parent & { title: string; name?: string; tools?: ComponentChildren }): JSX.Element {
  return (
    <section class={`card ${name}`} aria-label={title}>
      <div class="heading">
        <h2>{title}</h2>
        {tools}
      </div>
      <div class="body" tabIndex={0}>
        {children}
      </div>
    </section>
  );
}

/** A line that is sent with Enter, and cleared if it was accepted. */
export function Entry(props: {
  label: string;
  hint: string;
  onEnter: (text: string) => Promise<boolean>;
}): JSX.Element {
  const send = async (field: HTMLInputElement): Promise<void> => {
    if (field.value.trim() && (await props.onEnter(field.value.trim()))) field.value = "";
  };
  return (
    <input
      class="entry"
      aria-label={props.label}
      placeholder={props.hint}
      spellcheck={false}
      onKeyDown={(event) => event.key === "Enter" && void send(event.currentTarget)}
    />
  );
}

export function PlaceLink({
  file,
  line,
  column,
}: {
  file: string | null;
  line: number | null;
  column?: number;
}): JSX.Element | null {
  if (file === null || line === null) return null;
  const text = `${file}:${line}`;
  if (!hasFile(file)) return <span class="dim">{text}</span>;
  return (
    <button class="link" onClick={() => showPlace({ file, line, column: column ?? 1 })}>
      {text}
    </button>
  );
}

export function Empty({ children }: Parent): JSX.Element {
  return <div class="empty">{children}</div>;
}

export function NotRunning({ children }: Parent): JSX.Element {
  return (
    <Empty>
      <p>{children}</p>
      <button onClick={stepThrough}>Step through the program</button>
    </Empty>
  );
}

const PAUSE_MILLISECONDS = 250;

/** Slow work in an engine, done again after each pause in the changes to `inputs`. */
export function useWork<T>(
  engine: Engine | null,
  work: () => Promise<T>,
  inputs: unknown[],
): { outcome: Outcome<T> | undefined; isBusy: boolean } {
  const [done, setDone] = useState<{ outcome: Outcome<T>; inputs: unknown[] }>();
  useEffect(() => {
    let isWanted = true;
    const finish = (outcome: Outcome<T>): void => void (isWanted && setDone({ outcome, inputs }));
    const start = (): void =>
      void work().then(
        (Ok) => finish({ Ok }),
        (error) => finish({ Err: sentenceOf(error) }),
      );
    const timer = setTimeout(start, done ? PAUSE_MILLISECONDS : 0);
    return () => {
      isWanted = false;
      clearTimeout(timer);
      engine?.abandon();
    };
  }, inputs);
  return { outcome: done?.outcome, isBusy: !done?.inputs.every((input, index) => input === inputs[index]) };
}
