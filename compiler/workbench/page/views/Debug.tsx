// Variables, calls, registers, code and memory. What the latest move changed is marked.

import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { REGISTERS, helpFor } from "../editor/instructions";
import type { DebugPanel, Snapshot, Variable } from "../engines/protocol";
import { earlier, isCurrent, order, snapshot } from "../state/runner";
import { options, setView, view } from "../state/store";
import { MOST_FILES } from "../state/workspace";
import { grouped, hex } from "./format";
import { Card, Entry, NotRunning } from "./parts";

interface Panels {
  panel: DebugPanel;
  old: DebugPanel | undefined;
}

const command = (line: string): Promise<boolean> => order({ command: line });

/** A value that becomes a field when it is pressed. The field takes any C expression. */
function Value({
  target,
  text,
  old,
  prefix = "",
}: {
  target: string;
  text: string;
  old: string | undefined;
  prefix?: string;
}): JSX.Element {
  const [isEditing, setEditing] = useState(false);
  const [field, button] = [useRef<HTMLInputElement>(null), useRef<HTMLButtonElement>(null)];
  const returnsFocus = useRef(false);
  useLayoutEffect(() => {
    field.current?.focus();
    field.current?.select();
    if (returnsFocus.current) button.current?.focus();
    returnsFocus.current = false;
  }, [isEditing]);
  const onKey = async ({ key }: KeyboardEvent): Promise<void> => {
    if (key !== "Escape" && (key !== "Enter" || !(await command(`set ${target} = ${field.current?.value}`)))) return;
    returnsFocus.current = true;
    setEditing(false);
  };
  if (isEditing) {
    return (
      <input
        ref={field}
        class="value"
        aria-label={`New value of ${target}`}
        defaultValue={prefix + text.split(" ", 1).join()}
        onKeyDown={(event) => void onKey(event)}
        onBlur={() => setEditing(false)}
      />
    );
  }
  const isChanged = old !== undefined && old !== text;
  const title = `Change ${target}${isChanged ? `, which was ${old}` : ""}`;
  return (
    <button ref={button} class={isChanged ? "value changed" : "value"} title={title} onClick={() => setEditing(true)}>
      {text}
    </button>
  );
}

function VariableRow({
  variable: { name, type, contents },
  old = [],
}: {
  variable: Variable;
  old: Variable[] | undefined;
}): JSX.Element {
  if ("Err" in contents)
    return (
      <tr>
        <th scope="row">{name}</th>
        <td class="dim" colSpan={2}>
          {contents.Err}
        </td>
      </tr>
    );
  const [address, text] = contents.Ok;
  const before = old.flatMap((it) =>
    it.name === name && "Ok" in it.contents && it.contents.Ok[0] === address ? it.contents.Ok[1] : [],
  );
  // By its name it might be hidden, and only a scalar can be set: the field below reaches the parts.
  const isWhole = /^[{"]/.test(text);
  return (
    <tr>
      <th scope="row" title={`${type}, at 0x${hex(address)}`}>
        {name}
      </th>
      <td>
        {isWhole ? (
          <span class={before[0] !== undefined && before[0] !== text ? "changed" : ""}>{text}</span>
        ) : (
          <Value target={name} text={text} old={before[0]} />
        )}
      </td>
      <td class="actions">
        <button
          class="link"
          aria-label={`Show the memory of ${name}`}
          title="Show its memory"
          onClick={() => setView({ memory: `0x${hex(address)}` })}
        >
          memory
        </button>{" "}
        <button
          class="link"
          aria-label={`watch ${name}`}
          title="Stop when it is written"
          onClick={() => void command(`watch ${name}`)}
        >
          watch
        </button>
      </td>
    </tr>
  );
}

function Variables({ panel, old }: Panels): JSX.Element {
  const { expressions } = view.value;
  const add = (text: string): Promise<boolean> => {
    setView({ expressions: [...expressions, text].slice(-MOST_FILES) });
    return Promise.resolve(true);
  };
  return (
    <Card
      title="Variables"
      name="variables"
      tools={<Entry label="Show an expression" hint="Show a[i], p->next…" onEnter={add} />}
    >
      {panel.locals.length === 0 && options.value.level !== "-O0" && (
        <p class="dim">Local variables can be shown only at -O0.</p>
      )}
      <table>
        {panel.locals.map((it, index) => (
          <VariableRow key={index} variable={it} old={old?.locals} />
        ))}
        {panel.globals.length > 0 && (
          <tr>
            <td class="dim" colSpan={3}>
              Global
            </td>
          </tr>
        )}
        {panel.globals.map((it, index) => (
          <VariableRow key={`global ${index}`} variable={it} old={old?.globals} />
        ))}
        {panel.expressions.slice(0, expressions.length).map((value, index) => {
          const [text, before] = [expressions[index]!, old?.expressions[index]];
          return (
            <tr key={`expression ${index}`}>
              <th scope="row">{text}</th>
              <td>
                {"Ok" in value ? (
                  <Value target={text} text={value.Ok} old={before && "Ok" in before ? before.Ok : undefined} />
                ) : (
                  <span class="dim">{value.Err}</span>
                )}
              </td>
              <td class="actions">
                <button
                  class="link"
                  aria-label={`remove ${text}`}
                  onClick={() => setView({ expressions: expressions.toSpliced(index, 1) })}
                >
                  remove
                </button>{" "}
                <button class="link" aria-label={`watch ${text}`} onClick={() => void command(`watch ${text}`)}>
                  watch
                </button>
              </td>
            </tr>
          );
        })}
      </table>
    </Card>
  );
}

function Calls({ panel }: { panel: DebugPanel }): JSX.Element {
  const stopAt = (text: string): Promise<boolean> => command(/^[ra]?watch\s/.test(text) ? text : `break ${text}`);
  return (
    <Card
      title="Call stack"
      name="calls"
      tools={
        <Entry label="Add a breakpoint or a watchpoint" hint="Stop at: f, 12 if n > 3, rwatch x" onEnter={stopAt} />
      }
    >
      {panel.points.map(([number, description]) => (
        <div class="row point" key={number}>
          <span class="grow">Stops {description}</span>
          <button
            class="link"
            aria-label={`remove the stop ${description}`}
            onClick={() => void command(`delete ${number}`)}
          >
            remove
          </button>
        </div>
      ))}
      {panel.frames.map((text, number) => (
        <button
          key={number}
          class="frame"
          aria-current={number === panel.selected}
          onClick={() => void command(`frame ${number}`)}
        >
          {text}
        </button>
      ))}
      {panel.depth > panel.frames.length && <p class="dim">and {grouped(panel.depth - panel.frames.length)} more</p>}
    </Card>
  );
}

function registersOf({ summary, panel }: Snapshot): [string, number | undefined][] {
  const general = REGISTERS.map(([name], number): [string, number | undefined] => [name, summary.registers[number]]);
  return [...general, ["pc", summary.pc], ["hi", summary.hi], ["lo", summary.lo], ["epc", panel.debug?.epc]];
}

function Registers({ now }: { now: Snapshot }): JSX.Element {
  const [isDecimal, setDecimal] = useState(false);
  const old = earlier.value && registersOf(earlier.value);
  const shown = (word: number | undefined): string | undefined =>
    word === undefined ? word : isDecimal ? String(word | 0) : hex(word);
  const toggle = (
    <label>
      <input type="checkbox" checked={isDecimal} onChange={() => setDecimal(!isDecimal)} /> decimal
    </label>
  );
  return (
    <Card title="Registers" name="registers" tools={toggle}>
      {registersOf(now).map(([name, word], number) => (
        <div key={name}>
          <span title={helpFor(`$${name}`)?.effect}>
            <span class="dim">{number < REGISTERS.length && `$${number}`}</span>
            {name}
          </span>
          <Value
            target={`$${name}`}
            text={shown(word) ?? ""}
            old={shown(old?.[number]?.[1])}
            prefix={isDecimal ? "" : "0x"}
          />
        </div>
      ))}
    </Card>
  );
}

function NearbyCode({ now, panel }: { now: Snapshot; panel: DebugPanel }): JSX.Element {
  return (
    <Card title={`Code of ${now.here.symbol ?? "the program"}`} name="nearby">
      {panel.code.map(({ address, text }) => (
        <div
          key={address}
          class={address === now.summary.pc ? "current" : ""}
          title={helpFor(text.split(" ", 1).join())?.effect}
        >
          <span class="dim">{hex(address, 4)}</span> {text}
        </div>
      ))}
    </Card>
  );
}

function Memory({ panel: { memory }, old }: Panels): JSX.Element {
  const before = new Map(old && "Ok" in old.memory ? old.memory.Ok.map(([address, word]) => [address, hex(word)]) : []);
  const words = "Ok" in memory ? memory.Ok : [];
  const rows = words.filter((_, index) => index % 4 === 0).map((_, row) => words.slice(4 * row, 4 * row + 4));
  const turn = (label: string, pages: number): JSX.Element => (
    <button
      class="link"
      onClick={() => setView({ memory: `0x${hex(Math.max(0, (words[0]?.[0] ?? 0) + pages * 4 * words.length))}` })}
    >
      {label}
    </button>
  );
  const tools = (
    <>
      {turn("lower", -1)} {turn("higher", 1)}
      <input
        class="entry"
        aria-label="Address of the memory"
        title="A C expression, such as &x, $sp or 0x100"
        value={view.value.memory}
        spellcheck={false}
        onInput={(event) => setView({ memory: event.currentTarget.value })}
      />
    </>
  );
  const character = (byte: number): string => (byte >= 32 && byte < 127 ? String.fromCharCode(byte) : "·");
  return (
    <Card title="Memory" name="memory" tools={tools}>
      {"Err" in memory && <p class="dim">{memory.Err}</p>}
      {rows.map((row, index) => (
        <div key={index}>
          <span class="dim">{hex(row[0]![0], 6)}</span>
          {row.map(([address, word]) => (
            <Value key={address} target={`*0x${hex(address)}`} text={hex(word)} old={before.get(address)} prefix="0x" />
          ))}
          <span class="dim">{row.flatMap(([, , bytes]) => bytes.map(character)).join("")}</span>
        </div>
      ))}
    </Card>
  );
}

export function Debug(): JSX.Element {
  const now = snapshot.value;
  if (!now || !isCurrent.value) {
    return (
      <NotRunning>
        See variables, calls, registers and memory, and step forwards or backwards. A click on a line's number sets a
        breakpoint.
      </NotRunning>
    );
  }
  const [panel, old] = [now.panel.debug, earlier.value?.panel.debug];
  if (!panel) return <></>;
  return (
    <div class="debug">
      <Variables panel={panel} old={old} />
      <Calls panel={panel} />
      <Registers now={now} />
      <Memory panel={panel} old={old} />
      <NearbyCode now={now} panel={panel} />
    </div>
  );
}
