// The display, the keyboard, the LEDs and the switches.

import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { canGoOn, isCurrent, order, snapshot, switches } from "../state/runner";
import { hex } from "./format";
import { Empty } from "./parts";

const [WIDTH, HEIGHT] = [128, 96];
const BITS = Array.from({ length: 32 }, (_, index) => 31 - index);
const NAMED_KEYS: Record<string, string> = { Enter: "\n", Backspace: "\b", Escape: "\x1b" };

function press(event: KeyboardEvent): void {
  const keys = [...event.key].length === 1 ? event.key : NAMED_KEYS[event.key];
  if (keys === undefined || event.ctrlKey || event.metaKey || !canGoOn.value) return;
  event.preventDefault();
  void order({ keys });
}

export function Devices(): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const now = isCurrent.value ? snapshot.value : null;
  useLayoutEffect(() => {
    const picture = new ImageData(WIDTH, HEIGHT);
    picture.data.set(now?.pixels ?? []);
    canvas.current?.getContext("2d")?.putImageData(picture, 0, 0);
  }, [now]);
  if (now?.hasDevices === false) return <Empty>A hex image runs on the bare machine, which has no devices.</Empty>;
  const [leds, set] = [now?.summary.leds ?? 0, now && !now.hasEnded ? now.summary.switches : switches.value];
  const flip = (bit: number): void => {
    switches.value = (set ^ (1 << bit)) >>> 0;
    if (canGoOn.value) void order({ switches: switches.value });
  };
  return (
    <div class="devices">
      <canvas
        ref={canvas}
        width={WIDTH}
        height={HEIGHT}
        tabIndex={0}
        role="application"
        aria-label="Display and keyboard"
        onKeyDown={press}
      />
      <p class="dim">While the display has the focus, your keys go to the program's keyboard.</p>
      <div class="board">
        <span>LEDs</span>
        <div class="bits" role="img" aria-label={`LEDs: 0x${hex(leds)}`}>
          {BITS.map((bit) => (
            <span key={bit} title={`LED ${bit}`} class={(leds >>> bit) & 1 ? "led lit" : "led"} />
          ))}
        </div>
        <code>{hex(leds)}</code>
        <span>Switches</span>
        <div class="bits">
          {BITS.map((bit) => (
            <button
              key={bit}
              role="switch"
              aria-label={`Switch ${bit}`}
              title={`Switch ${bit}`}
              aria-checked={((set >>> bit) & 1) === 1}
              onClick={() => flip(bit)}
            />
          ))}
        </div>
        <code>{hex(set)}</code>
      </div>
    </div>
  );
}
