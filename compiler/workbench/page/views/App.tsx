// The whole page: the bar on top, the editor at the left, and one view at the right.

import { computed, signal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { Editor } from "../editor/Editor";
import type { Step } from "../engines/protocol";
import { openFromDisk } from "../state/files";
import { motion, run, step, stop } from "../state/runner";
import { notice, setView, tab, tell, view } from "../state/store";
import { TABS, type Tab } from "../state/workspace";
import { Assembly } from "./Assembly";
import { Caches } from "./Caches";
import { Compare } from "./Compare";
import { Status, StepBar } from "./Controls";
import { Debug } from "./Debug";
import { Devices } from "./Devices";
import { Passes, Profile } from "./Embedded";
import { FileTabs, Problems } from "./Files";
import { Header } from "./Header";
import { DockedOutput, Output } from "./Output";
import { Pipeline } from "./Pipeline";
import { Tabs } from "./parts";

const VIEWS: Record<Tab, () => JSX.Element> = {
  Output,
  Assembly,
  Passes,
  Compare,
  Debug,
  Pipeline,
  Caches,
  Devices,
  Profile,
};
const STEP_KEYS: Record<string, Step> = { F2: "clock", F4: "instruction", F7: "line", F8: "over" };

/** The editor's share of the width, in percent. */
const split = signal(38);
const isWide = computed(() => view.value.isWide);

function onKey(event: KeyboardEvent): void {
  const stride = event.altKey || event.ctrlKey || event.metaKey ? undefined : STEP_KEYS[event.key];
  if (document.querySelector("dialog")) return;
  if (stride) step(event.shiftKey ? "backwards" : "forwards", stride);
  else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) (motion.value === "still" ? run : stop)();
  else return;
  event.preventDefault();
}

function onDrop(event: DragEvent): void {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.type === "drop") openFromDisk([...event.dataTransfer.files], "alone").catch(tell);
}

function Splitter(): JSX.Element {
  const set = (share: number): void => void (split.value = Math.round(Math.max(20, Math.min(70, share))));
  return (
    <div
      class="splitter"
      role="separator"
      tabIndex={0}
      aria-label="Width of the editor"
      aria-orientation="vertical"
      aria-valuenow={split.value}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={(event) =>
        event.currentTarget.hasPointerCapture(event.pointerId) && set((100 * event.clientX) / innerWidth)
      }
      onKeyDown={({ key }) => set(split.value + ({ ArrowLeft: -2, ArrowRight: 2 }[key] ?? 0))}
    />
  );
}

function Notice(): JSX.Element {
  return (
    <div role="alert">
      {notice.value && (
        <div class="notice">
          <span>{notice.value}</span>
          <button class="quiet" aria-label="Dismiss" onClick={() => (notice.value = "")}>
            ✕
          </button>
        </div>
      )}
    </div>
  );
}

export function App(): JSX.Element {
  useEffect(() => {
    addEventListener("keydown", onKey);
    for (const type of ["dragover", "drop"] as const) addEventListener(type, onDrop, { capture: true });
  }, []);
  const View = VIEWS[tab.value];
  return (
    <>
      <Header />
      <main class={isWide.value && motion.value !== "waiting" ? "wide" : ""} style={{ "--split": `${split.value}%` }}>
        <section class="pane sources" aria-label="Sources">
          <FileTabs />
          <Editor />
          <Problems />
          {tab.value !== "Output" && <DockedOutput />}
        </section>
        <Splitter />
        <section class="pane" aria-label="Results">
          <div class="strip views">
            <Tabs label="Views" all={TABS} chosen={tab.value} onChoose={(tab) => setView({ tab })} />
            <button
              class="quiet"
              aria-pressed={isWide.value}
              title="Hide or show the editor"
              onClick={() => setView({ isWide: !isWide.value })}
            >
              Widen
            </button>
          </div>
          <StepBar />
          <div class="view" role="tabpanel" aria-label={tab.value}>
            <View />
          </div>
          <Status />
        </section>
        <Notice />
      </main>
    </>
  );
}
