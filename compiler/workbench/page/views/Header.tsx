// The bar on top, and the dialogs that it opens.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { EXAMPLES } from "../../examples";
import { INSTRUCTIONS } from "../editor/instructions";
import { linkTo } from "../state/link";
import { canGoOn, isCurrent, motion, run, simulator, snapshot, stepThrough, stop } from "../state/runner";
import { open } from "../state/storage";
import { options, workspace } from "../state/store";
import { switchTheme, theme } from "../state/theme";
import { completed } from "../state/workspace";
import { FilesDialog } from "./Files";
import { LevelChoice, MachineChoice, OptionsDialog } from "./Options";
import { Dialog, useWork } from "./parts";

interface Closable {
  onClose: () => void;
}

function Examples({ onClose }: Closable): JSX.Element {
  return (
    <Dialog title="Examples" onClose={onClose}>
      {[...new Set(EXAMPLES.map((example) => example.course))].map((course) => (
        <section key={course} aria-label={course}>
          <h3>{course}</h3>
          <div class="gallery">
            {EXAMPLES.filter((example) => example.course === course).map(({ title, lesson, sketch }) => (
              <button key={title} onClick={() => (open(completed(sketch)), onClose())}>
                <b>{title}</b> <span class="dim">{lesson}</span>
              </button>
            ))}
          </div>
        </section>
      ))}
      <p class="dim">What you have edited stays among the drafts, under Files.</p>
    </Dialog>
  );
}

function Share({ onClose }: Closable): JSX.Element {
  const now = isCurrent.peek() ? snapshot.peek() : null;
  // A plain run has nothing that Run would not give again, and may be long.
  const [hasRun, setHasRun] = useState(
    now !== null && (now.isFollowed || now.console.some(([stream]) => stream === "input")),
  );
  const make = async (): Promise<[link: string, hasRun: boolean]> => {
    const history = hasRun ? await simulator.call((api) => api.history()) : {};
    return [await linkTo({ ...workspace.peek(), ...history }), hasRun];
  };
  const { outcome } = useWork(null, make, [hasRun]);
  const link = outcome && "Ok" in outcome && outcome.Ok[1] === hasRun ? outcome.Ok[0] : null;
  const [said, say] = useState("");
  const copy = async (link: string): Promise<void> => navigator.clipboard.writeText(link);
  return (
    <Dialog title="Share" onClose={onClose}>
      <p>The link itself holds the files, the options, the breakpoints and the view. Nothing is uploaded.</p>
      {now && (
        <p>
          <label>
            <input type="checkbox" checked={hasRun} onChange={() => (setHasRun(!hasRun), say(""))} /> Include the run up
            to this moment, with what you have typed, changed and watched
          </label>
        </p>
      )}
      {outcome && "Err" in outcome && <p class="complaint">{outcome.Err}</p>}
      {link && (
        <div class="row">
          <input
            class="grow"
            aria-label="Link"
            readOnly
            value={link}
            onFocus={(event) => event.currentTarget.select()}
          />
          <button
            class="primary"
            onClick={() =>
              void copy(link).then(
                () => say("Copied."),
                () => say("Select the link, and copy it."),
              )
            }
          >
            Copy
          </button>
          <span role="status">{said}</span>
        </div>
      )}
    </Dialog>
  );
}

const KEYS = [
  ["Ctrl+Enter", "Run, or stop"],
  ["F7, F8", "Step a line: into calls, over calls"],
  ["F4, F2", "Step an instruction, a clock"],
  ["Shift and a step's key", "The same step backwards"],
  ["F9", "Set or clear a breakpoint, as does a click on a line's number"],
  ["F1", "Explain the instruction or register at the cursor, as does pointing at it"],
  ["Escape, then Tab", "Leave the editor"],
];

function Help({ onClose }: Closable): JSX.Element {
  const [filter, setFilter] = useState("");
  const found = [...INSTRUCTIONS].filter(([name, { effect }]) =>
    `${name} ${effect}`.toLowerCase().includes(filter.toLowerCase()),
  );
  return (
    <Dialog title="Help" onClose={onClose}>
      <h3>Keys</h3>
      <table class="reference">
        {KEYS.map(([key, effect]) => (
          <tr key={key}>
            <th scope="row">{key}</th>
            <td>{effect}</td>
          </tr>
        ))}
      </table>
      <h3>Instructions</h3>
      <input
        type="search"
        aria-label="Find an instruction"
        placeholder="Find an instruction"
        onInput={(event) => setFilter(event.currentTarget.value)}
      />
      <table class="reference">
        {found.sort().map(([name, { syntax, effect }]) => (
          <tr key={name}>
            <th scope="row">{syntax}</th>
            <td>{effect}</td>
          </tr>
        ))}
      </table>
      <p>
        <a href="licences.txt" target="_blank">
          Licences
        </a>
      </p>
    </Dialog>
  );
}

const DIALOGS = { Options: OptionsDialog, Examples, Files: FilesDialog, Share, Help };

export function Header(): JSX.Element {
  const [shown, show] = useState<keyof typeof DIALOGS>();
  const Shown = shown && DIALOGS[shown];
  const isStill = motion.value === "still";
  const hasMore =
    options.value.flags !== "" ||
    options.value.checksAll ||
    options.value.cpu !== "cpu032II" ||
    options.value.allocator !== "greedy";
  return (
    <header>
      <h1>
        <img src="icon.svg" alt="" /> cpu0 <span class="dim">workbench</span>
      </h1>
      <button class={isStill ? "primary run" : "primary run stop"} title="Ctrl+Enter" onClick={isStill ? run : stop}>
        {!isStill ? "Stop" : canGoOn.value ? "Continue" : "Run"}
      </button>
      <button title="Start anew, and stop at the first line" onClick={stepThrough}>
        Step through
      </button>
      <span class="gap" />
      <LevelChoice side={options} />
      <MachineChoice side={options} />
      <button
        class={hasMore ? "quiet dotted" : "quiet"}
        title={hasMore ? "Some are set" : undefined}
        onClick={() => show("Options")}
      >
        Options
      </button>
      <span class="grow" />
      {(["Examples", "Files", "Share", "Help"] as const).map((name) => (
        <button key={name} class="quiet" onClick={() => show(name)}>
          {name}
        </button>
      ))}
      <button
        class="quiet"
        aria-label="Dark colours"
        title="Light or dark"
        aria-pressed={theme.value === "dark"}
        onClick={switchTheme}
      >
        ◐
      </button>
      {Shown && <Shown onClose={() => show(undefined)} />}
    </header>
  );
}
