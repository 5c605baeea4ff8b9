// The choices of level, CPU, allocator and machine, for the workspace or for one side of a comparison.

import type { Signal } from "@preact/signals";
import type { JSX } from "preact";
import { vocabulary } from "../state/builder";
import { addFile, unusedName } from "../state/files";
import { files, launch, options, recipe, tell } from "../state/store";
import { ALLOCATORS, CPUS, LEVELS, type Options, SOURCE_NAME, commandsOf } from "../state/workspace";
import { Choice, Dialog } from "./parts";

interface Side {
  side: Signal<Options>;
}

function change(side: Signal<Options>, part: Partial<Options>): void {
  side.value = { ...side.value, ...part };
}

export function LevelChoice({ side }: Side): JSX.Element {
  return (
    <Choice
      label="Optimisation level"
      all={LEVELS}
      value={side.value.level}
      onChoose={(level) => change(side, { level })}
    />
  );
}

export function MachineChoice({ side }: Side): JSX.Element {
  const own = files.value.map((file) => file.name).filter((name) => name.endsWith(".toml"));
  const all = [...(vocabulary.value?.machines.map(([name]) => name) ?? []), ...own];
  return (
    <Choice label="Machine" all={all} value={side.value.machine} onChoose={(machine) => change(side, { machine })} />
  );
}

export function OptionFields({ side }: Side): JSX.Element {
  const { cpu, allocator, flags } = side.value;
  return (
    <div class="fields">
      <label>
        Level <LevelChoice side={side} />
      </label>
      <label>
        CPU <Choice label="CPU" all={CPUS} value={cpu} onChoose={(cpu) => change(side, { cpu })} />
      </label>
      <label>
        Allocator{" "}
        <Choice
          label="Allocator"
          all={ALLOCATORS}
          value={allocator}
          onChoose={(allocator) => change(side, { allocator })}
        />
      </label>
      <label>
        Machine <MachineChoice side={side} />
      </label>
      <label class="grow">
        More flags of cpu0cc
        <input
          value={flags}
          placeholder="such as --registers=6"
          spellcheck={false}
          onInput={(event) => change(side, { flags: event.currentTarget.value })}
        />
      </label>
    </div>
  );
}

/** Copies the chosen preset into a file of the user's, and chooses that. */
export function editMachine(): void {
  const text = vocabulary.value?.machines.find(([name]) => name === options.value.machine)?.[1];
  if (text === undefined) return;
  const machine = unusedName("machine.toml");
  try {
    addFile({ name: machine, text });
    change(options, { machine });
  } catch (error) {
    tell(error);
  }
}

function AgainstChoice(): JSX.Element {
  const sources = files.value.map((file) => file.name).filter((name) => SOURCE_NAME.test(name));
  return (
    <label title="The file that your own compiler made the assembly or the object of. A run stops where the two part.">
      Check against{" "}
      <Choice
        label="Check against"
        all={["", ...sources]}
        names={{ "": "nothing" }}
        value={launch.value.against}
        onChoose={(against) => (launch.value = { ...launch.value, against })}
      />
    </label>
  );
}

export function OptionsDialog({ onClose }: { onClose: () => void }): JSX.Element {
  const isPreset = !options.value.machine.endsWith(".toml");
  return (
    <Dialog title="Options" onClose={onClose}>
      <OptionFields side={options} />
      <div class="row">
        <label class="grow">
          <input
            type="checkbox"
            checked={options.value.checksAll}
            onChange={(event) => change(options, { checksAll: event.currentTarget.checked })}
          />{" "}
          Check the calling convention, undefined values and the heap
        </label>
        {isPreset && <button onClick={() => (editMachine(), onClose())}>Edit this machine as a file</button>}
      </div>
      <div class="fields">
        <label class="grow">
          Arguments of the program
          <input
            value={launch.value.arguments}
            onInput={(event) => (launch.value = { ...launch.value, arguments: event.currentTarget.value })}
          />
        </label>
        <AgainstChoice />
      </div>
      <div class="fields">
        <label class="grow">
          Standard input
          <textarea
            rows={3}
            value={launch.value.input}
            placeholder={launch.value.against ? "" : "Leave this empty to type the input as the program runs"}
            onInput={(event) => (launch.value = { ...launch.value, input: event.currentTarget.value })}
          />
        </label>
      </div>
      <h3>The same in a terminal</h3>
      <pre class="commands">{commandsOf(recipe.value)}</pre>
    </Dialog>
  );
}
