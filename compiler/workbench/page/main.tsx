// The workbench starts here. `state` holds what is going on, `engines` does the work in workers,
// and `views` and `editor` draw. Text from a program or a link only ever becomes text nodes.

import { computed, effect } from "@preact/signals";
import { render } from "preact";
import { built, keepBuilding } from "./state/builder";
import { workspaceIn } from "./state/link";
import { keepRunInStep, repeat } from "./state/runner";
import { open, restoreAndKeepSaving } from "./state/storage";
import { tell } from "./state/store";
import { App } from "./views/App";

/** The fragment is then dropped, or a reload would undo the edits made since. */
async function openLink(): Promise<void> {
  const fragment = location.hash;
  if (fragment.length <= 1) return;
  history.replaceState(null, "", location.pathname + location.search);
  const linked = await workspaceIn(fragment);
  open(linked);
  if (linked.moment) repeat(linked.moment, linked.deeds);
}

restoreAndKeepSaving();
keepBuilding();
keepRunInStep();
addEventListener("hashchange", () => void openLink().catch(tell));
void openLink()
  .catch(tell)
  .then(() => render(<App />, document.getElementById("workbench")!));

const hasBuilt = computed(() => built.value !== null);
// Browsers allow this only over HTTPS and on localhost. Without it, all else still works.
// It comes last, so as not to compete with the first build.
effect(() => {
  if (hasBuilt.value && "serviceWorker" in navigator)
    navigator.serviceWorker.register("offline.js").catch(console.warn);
});
