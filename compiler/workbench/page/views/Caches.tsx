// The sets of each cache, and what the predictor has learnt. What the latest move changed is marked.

import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Cache, CacheCounts, CacheLine, Predictor, Summary } from "../engines/protocol";
import { earlier, isCurrent, snapshot } from "../state/runner";
import { options } from "../state/store";
import { counted, grouped, hex, percent } from "./format";
import { Card, Empty, NotRunning } from "./parts";

function Counts({ counts }: { counts: CacheCounts }): JSX.Element {
  const [accesses, misses] = [counts.reads + counts.writes, counts.read_misses + counts.write_misses];
  const kinds = (["compulsory", "capacity", "conflict"] as const).map(
    (kind) => `${grouped(counts[kind] ?? 0)} ${kind}`,
  );
  return (
    <p class="tally">
      <b>{percent(misses, accesses)} missed</b>, {grouped(misses)} of {grouped(accesses)}
      <br />
      <span class="dim">{kinds.join(", ")}</span>
    </p>
  );
}

function CacheCard({ cache, counts }: { cache: Cache; counts: CacheCounts | undefined }): JSX.Element {
  const table = useRef<HTMLTableElement>(null);
  useLayoutEffect(() => table.current?.querySelector(".changed")?.scrollIntoView({ block: "nearest" }), [cache]);
  const old = earlier.value?.panel.caches?.find((other) => other.name === cache.name);
  const identity = (line: CacheLine): string => `${line.address} ${line.isDirty}`;
  const known = new Set(old?.sets.flatMap(([, lines]) => lines.map(identity)));
  const title = cache.name.replace(/^./, (first) => first.toUpperCase()).replace(/-cache/, " cache");
  const shape = `${counted(cache.setCount, "set")} × ${counted(cache.ways, "way")} × ${cache.line} bytes`;
  return (
    <Card title={title} name="cache" tools={<span class="dim">{shape}</span>}>
      {counts && <Counts counts={counts} />}
      <table ref={table}>
        <tr>
          <th scope="col">Set</th>
          <th scope="col" colSpan={cache.ways}>
            Tag and first byte{cache.ways > 1 && "; the next victim of LRU or FIFO is last"}
          </th>
        </tr>
        {cache.sets.map(([set, lines]) => (
          <tr key={set}>
            <th scope="row">{set}</th>
            {lines.map((line) => (
              <td
                key={line.address}
                class={old && !known.has(identity(line)) ? "changed" : ""}
                title={`From address 0x${hex(line.address)}`}
              >
                <b>{hex(line.tag, 1)}</b> {line.symbol ?? `0x${hex(line.address, 1)}`}{" "}
                {line.isDirty && <i class="warning">dirty</i>}
              </td>
            ))}
          </tr>
        ))}
      </table>
      <p class="dim">
        {cache.usedCount > cache.sets.length && `${counted(cache.usedCount - cache.sets.length, "more set")} in use. `}
        {counted(cache.setCount - cache.usedCount, "set")} still empty.
      </p>
    </Card>
  );
}

function PredictorCard({ predictor, branches }: { predictor: Predictor; branches: Summary["branches"] }): JSX.Element {
  const { counters, counterCount, counterBits, history, historyBits, targets, returns } = predictor;
  const old = earlier.value?.panel.predictor?.counters;
  const strength = (counter: number): number => (counterBits === 1 ? 3 * counter : counter);
  const outcomes = history
    .toString(2)
    .padStart(historyBits, "0")
    .slice(-historyBits)
    .replaceAll("1", "T")
    .replaceAll("0", "N");
  return (
    <Card title="Branch predictor" name="predictor">
      <p class="tally">
        <b>{percent(branches.mispredicted, branches.conditional)} mispredicted</b>, {grouped(branches.mispredicted)} of{" "}
        {grouped(branches.conditional)}; {grouped(branches.taken)} taken
      </p>
      {counters.length === 0 ? (
        <p class="dim">It is static, and learns nothing.</p>
      ) : (
        <>
          <p class="dim">
            {counterCount > counters.length && `The first ${grouped(counters.length)} of `}
            {counted(counterCount, "counter")}:{" "}
            {counterBits === 1 ? "0 predicts not taken, and 1 taken." : "0 and 1 predict not taken, 2 and 3 taken."}
          </p>
          <div class="counters">
            {counters.map((counter, index) => (
              <span
                key={index}
                title={`Counter ${index}`}
                class={`strength-${strength(counter)} ${old && old[index] !== counter ? "moved" : ""}`}
              >
                {counter}
              </span>
            ))}
          </div>
        </>
      )}
      {historyBits > 0 && (
        <p>
          History, the newest last: <code>{outcomes}</code>
        </p>
      )}
      {returns.length > 0 && (
        <p>
          Return stack, the top first: <code>{returns.join(", ")}</code>
        </p>
      )}
      {targets.length > 0 && <p>Target buffer:</p>}
      {targets.map(([from, to], index) => (
        <div key={index}>
          <code>
            {from} → {to}
          </code>
        </div>
      ))}
    </Card>
  );
}

export function Caches(): JSX.Element {
  const now = snapshot.value;
  if (!now || !isCurrent.value)
    return <NotRunning>See the lines in each cache set, and the predictor's counters, as they change.</NotRunning>;
  const { caches, predictor } = now.panel;
  if (!caches) return <></>;
  if (caches.length === 0 && !predictor) {
    return (
      <Empty>
        <p>This machine has no caches and no predictor.</p>
        <button onClick={() => (options.value = { ...options.value, machine: "cached" })}>Choose one that has</button>
      </Empty>
    );
  }
  return (
    <div class="caches">
      {caches.map((cache) => (
        <CacheCard key={cache.name} cache={cache} counts={now.summary.caches[cache.name]} />
      ))}
      {predictor && <PredictorCard predictor={predictor} branches={now.summary.branches} />}
    </div>
  );
}
