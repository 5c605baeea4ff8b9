// The pages of `--explain` and `--report` themselves, each in a sandbox. They speak by messages:
// the page says `ready`, the host sends its `theme`, and either side may send a `line` of source or
// the page's `state`.

import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import * as v from "valibot";
import { Engine } from "../engines/engine";
import { MOST_BUILD_SECONDS } from "../state/builder";
import { isCurrent, motion, run, simulator, snapshot } from "../state/runner";
import { cursor, recipe, setView, showPlace, view } from "../state/store";
import { theme } from "../state/theme";
import { Empty, useWork } from "./parts";

const FromPage = v.variant("cpu0", [
  v.object({ cpu0: v.literal("ready") }),
  v.object({ cpu0: v.literal("line"), file: v.string(), line: v.pipe(v.number(), v.integer()) }),
  v.object({ cpu0: v.literal("state"), state: v.string() }),
]);

function Page({ html, title, slot }: { html: string; title: string; slot: "passes" | "profile" }): JSX.Element {
  const frame = useRef<HTMLIFrameElement>(null);
  // Until its script has run, a page has the layout and the colours of a file that stands alone.
  const [ready, setReady] = useState("");
  const send = (message: object): void => frame.current?.contentWindow?.postMessage(message, "*");
  useLayoutEffect(() => {
    const listen = (event: MessageEvent): void => {
      if (event.source !== frame.current?.contentWindow || !v.is(FromPage, event.data)) return;
      if (event.data.cpu0 === "line") showPlace(event.data);
      if (event.data.cpu0 === "state") setView({ [slot]: event.data.state });
      if (event.data.cpu0 !== "ready") return;
      send({ cpu0: "theme", theme: theme.peek() });
      if (view.peek()[slot]) send({ cpu0: "state", state: view.peek()[slot] });
      setReady(html);
    };
    addEventListener("message", listen);
    return () => removeEventListener("message", listen);
  }, [slot, html]);
  useEffect(() => send({ cpu0: "theme", theme: theme.value }), [theme.value]);
  useEffect(() => void (cursor.value && send({ cpu0: "line", ...cursor.value })), [cursor.value]);
  // A new element for each page, since loading another into the old one would add to the history.
  return (
    <iframe
      key={html}
      style={{ opacity: ready === html ? 1 : 0 }}
      ref={frame}
      title={title}
      sandbox="allow-scripts"
      srcdoc={html}
    />
  );
}

/** Of its own, so that a large page never holds up the errors as you type. */
const explainer = new Engine();

export function Passes(): JSX.Element {
  const wanted = recipe.value;
  const explain = (): Promise<string> =>
    explainer.call((api) => api.compilerProduct(wanted, "explain"), MOST_BUILD_SECONDS);
  const { outcome } = useWork(explainer, explain, [wanted]);
  if (!outcome) return <Empty>Recording the passes…</Empty>;
  if ("Err" in outcome)
    return (
      <pre class="console" role="group" aria-label="Why there are no passes" tabIndex={0}>
        {outcome.Err}
      </pre>
    );
  return <Page html={outcome.Ok} title="The compiler's passes" slot="passes" />;
}

export function Profile(): JSX.Element {
  const now = snapshot.value;
  const isReady =
    isCurrent.value && motion.value === "still" && now?.isFollowed === true && now.summary.instructions > 0;
  const report = async (): Promise<string> =>
    isReady ? new TextDecoder().decode(await simulator.call((api) => api.runProduct("report"))) : "";
  const { outcome } = useWork(null, report, [isReady, isReady && now.summary.instructions]);
  if (outcome && "Err" in outcome) return <Empty>{outcome.Err}</Empty>;
  if (isCurrent.value && outcome?.Ok) return <Page html={outcome.Ok} title="The profile of the run" slot="profile" />;
  if (isReady || motion.value !== "still") return <Empty>The profile appears when the run ends or is stopped.</Empty>;
  return (
    <Empty>
      <p>Where do the cycles go, by function and by line, and why does the pipeline stall?</p>
      <button onClick={run}>Run and profile</button>
    </Empty>
  );
}
