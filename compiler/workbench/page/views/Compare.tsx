// The same files under two sets of options, each built and run in a worker of its own.

import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { Code } from "../editor/Code";
import { Engine } from "../engines/engine";
import type { Listing, Recipe, Summary } from "../engines/protocol";
import { files, launch, options, rival } from "../state/store";
import { type Options, recipeOf } from "../state/workspace";
import { OptionFields } from "./Options";
import { grouped } from "./format";
import { useWork } from "./parts";

const MOST_INSTRUCTIONS = 500_000_000;
const MOST_SECONDS = 120;
const ENGINES = [new Engine(), new Engine()] as const;

interface Measure {
  listing: Listing;
  summary: Summary;
  output: string;
}

function measure(engine: Engine, recipe: Recipe): Promise<Measure | string> {
  return engine.call(async (api) => {
    const { program, listing, messages } = await api.build(recipe);
    if (!program || !listing) return messages[0]?.text ?? "It does not build.";
    await api.start(program, { ...recipe.settings, input: recipe.settings.input ?? "" }, "fast");
    await api.obey({ forwards: "all" });
    for (;;) {
      const [motion, { summary }] = await Promise.all([api.hurry(), api.look("none")]);
      if (motion === "moving" && summary.instructions < MOST_INSTRUCTIONS) continue;
      return { listing, summary, output: new TextDecoder().decode(await api.runProduct("output")) };
    }
  }, MOST_SECONDS);
}

/** A measure, or else a sentence in its place. */
function useMeasure(engine: Engine, side: Options): { result: Measure | string; isBusy: boolean } {
  const recipe = useMemo(() => recipeOf(files.value, side, launch.value), [files.value, side, launch.value]);
  const { outcome, isBusy } = useWork(engine, () => measure(engine, recipe), [recipe]);
  return { result: !outcome ? "Measuring…" : "Ok" in outcome ? outcome.Ok : outcome.Err, isBusy };
}

function verdict(one: Measure, other: Measure): string {
  const ends = [one, other].map(({ summary }) => summary.outcome);
  if (ends.includes("interrupted"))
    return `A run was cut off after about ${grouped(MOST_INSTRUCTIONS)} instructions, so the counts cannot be compared.`;
  if (ends.some((end) => end !== "exit")) return "A run did not reach its end. Run shows why.";
  const isSame = one.output === other.output && one.summary.exit_code === other.summary.exit_code;
  return isSame ? "Both give the same output and status." : "Their output or status differs.";
}

function Figures({ one, other }: { one: Measure; other: Measure }): JSX.Element {
  const causes = Object.keys(one.summary.stalls).filter(
    (cause) => one.summary.stalls[cause] || other.summary.stalls[cause],
  );
  const figures: [string, (side: Measure) => number][] = [
    ["Cycles", (side) => side.summary.cycles],
    ["Instructions", (side) => side.summary.instructions],
    ...causes.map((cause): (typeof figures)[0] => [`Stalls: ${cause}`, (side) => side.summary.stalls[cause] ?? 0]),
    ["Bytes of your code", (side) => side.listing.ownBytes],
    ["Bytes in all", (side) => side.listing.loadedBytes],
  ];
  return (
    <table class="figures">
      <tr>
        <th scope="col">{verdict(one, other)}</th>
        <th scope="col">A</th>
        <th scope="col">B</th>
        <th scope="col">B / A</th>
      </tr>
      {figures.map(([name, figure]) => {
        const [a, b] = [figure(one), figure(other)];
        const bar = (count: number): JSX.Element => (
          <td class="bar" style={{ "--share": `${(100 * count) / Math.max(a, b, 1)}%` }}>
            {grouped(count)}
          </td>
        );
        return (
          <tr key={name}>
            <th scope="row">{name}</th>
            {bar(a)}
            {bar(b)}
            <td class={b < a ? "good" : b > a ? "warning" : ""}>{a === 0 ? "–" : (b / a).toFixed(2)}</td>
          </tr>
        );
      })}
    </table>
  );
}

const OPTION_NAMES: Record<keyof Options, string> = {
  level: "level",
  cpu: "CPU",
  allocator: "allocator",
  machine: "machine",
  flags: "flags",
  checksAll: "checks",
};

/** Said aloud, since a second difference that goes unnoticed spoils the experiment. */
function differences(one: Options, other: Options): string {
  const keys = (Object.keys(OPTION_NAMES) as (keyof Options)[]).filter((key) => one[key] !== other[key]);
  const names = new Intl.ListFormat("en-GB").format(keys.map((key) => OPTION_NAMES[key]));
  return names ? `differs in ${names}` : "the same as A";
}

export function Compare(): JSX.Element {
  const [a, b] = [useMeasure(ENGINES[0], options.value), useMeasure(ENGINES[1], rival.value)];
  const isBusy = a.isBusy || b.isBusy;
  const figures = typeof a.result !== "string" && typeof b.result !== "string" && (
    <Figures one={a.result} other={b.result} />
  );
  // The figures take room from the code, which is then made anew so that it scrolls to the chosen line.
  const code = (result: Measure | string, name: string): JSX.Element =>
    typeof result === "string" ? (
      <p class="caption">{result}</p>
    ) : (
      <Code key={name + Boolean(figures)} listing={result.listing} label={`Assembly of ${name}`} />
    );
  return (
    <div class="compare" aria-busy={isBusy}>
      <fieldset>
        <legend>A: your options</legend>
        <OptionFields side={options} />
      </fieldset>
      <fieldset>
        <legend>
          B: {differences(options.value, rival.value)} {isBusy && <span class="dim">· measuring…</span>}
        </legend>
        <OptionFields side={rival} />
      </fieldset>
      <div class="across">{figures}</div>
      {code(a.result, "A")}
      {code(b.result, "B")}
    </div>
  );
}
