// Rows under one time axis. The cursor moves here at once, and Python follows as fast as it can.
import { Flag, Pause, Play, Scan, ZoomIn, ZoomOut } from "lucide-react";
import { type KeyboardEvent, type PointerEvent, useEffect, useRef, useState } from "react";
import { useBridge, useTrait } from "../bridge";
import { Button, Choice, Field, grouped, historyKey, Tool, units } from "../controls";
import { follow } from "../dragging";
import { useNewest } from "../newest";
import { Search } from "../Search";
import type { Axis, Legend, Mark, Part } from "./axis";
import { isShown, percent, share, snapped, spelt, stepsOf, ticks, tidy, timeAt } from "./axis";
import { Lane } from "./Lane";
import { Plot } from "./Plot";

const CROSSING = 10_000; // milliseconds in which playing at 1× crosses the window
const SPEEDS = ["0.25", "0.5", "1", "2", "4"];

function usePlayer(axis: Axis, scrub: (time: number) => void) {
  const [isPlaying, setPlaying] = useState(false);
  const [speed, setSpeed] = useState("1");
  const live = useRef({ axis, scrub, speed });
  live.current = { axis, scrub, speed };
  useEffect(() => {
    if (!isPlaying) return;
    const { window, cursor } = live.current.axis;
    let time = cursor >= window[0] && cursor < window[1] ? cursor : window[0];
    let last = performance.now();
    const timer = setInterval(() => {
      const { axis, scrub, speed } = live.current;
      const [start, end] = axis.window;
      time += ((performance.now() - last) / CROSSING) * (end - start) * Number(speed);
      last = performance.now();
      if (snapped(axis, time) !== axis.cursor) scrub(snapped(axis, time));
      if (time >= end) setPlaying(false);
    }, 40);
    return () => clearInterval(timer);
  }, [isPlaying]);
  return { isPlaying, setPlaying, speed, setSpeed };
}

function Stack({ sent }: { sent: Axis }) {
  const bridge = useBridge();
  const legends = useTrait<Legend[]>("legends");
  const isReplay = sent.stamp !== null;
  const entered = useTrait<Mark[]>("marks");
  const marks = isReplay ? [] : entered;
  const parts = useTrait<Part[]>("nodes");
  const ruler = useRef<HTMLDivElement>(null);
  const [held, push] = useNewest((time: number) => bridge.call("scrub", { time }));
  const axis = { ...sent, cursor: held ?? sent.cursor };
  const { cursor, unit, window } = axis;
  const [start, end] = window;
  const player = usePlayer(axis, push);
  const scrub = (time: number) => {
    player.setPlaying(false);
    push(time);
  };
  const frame = (window: unknown[] | null) => bridge.call("frame", { window });
  const zoom = (factor: number) => {
    const length = (end - start) * factor;
    const wanted = cursor - Math.min(1, Math.max(0, share(axis, cursor))) * length;
    const first = Math.max(0, Math.round(wanted / axis.step) * axis.step);
    frame([tidy(first), tidy(first + length)]);
  };
  const times = [...axis.runs, ...marks.flatMap(({ key }) => [key[0], key[1]])].sort(
    (a, b) => a - b,
  );
  const press = (first: PointerEvent, clicked?: (time: number) => void) => {
    if (first.button !== 0) return;
    const at = (event: { clientX: number }) => {
      const time = timeAt(axis, ruler.current as Element, event);
      return times.find((each) => Math.abs(each - time) < axis.step) ?? time;
    };
    first.preventDefault();
    ruler.current?.focus({ preventScroll: true });
    scrub(at(first));
    follow(
      first,
      (event) => scrub(at(event)),
      (event, wasDrag) => wasDrag || clicked?.(at(event)),
    );
  };
  const onRulerKey = (event: KeyboardEvent) => {
    const steps = stepsOf(event);
    const action = steps
      ? () => scrub(snapped(axis, cursor + steps * axis.step))
      : {
          Home: () => scrub(start),
          End: () => scrub(end),
          PageUp: () => scrub(times.findLast((time) => time < cursor) ?? start),
          PageDown: () => scrub(times.find((time) => time > cursor) ?? end),
          " ": () => player.setPlaying(!player.isPlaying),
          "+": () => zoom(0.5),
          "=": () => zoom(0.5),
          "-": () => zoom(2),
          f: () => frame(null),
        }[event.key];
    if (!action || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  };
  const option = (name: "filtered" | "log_scale", text: string, title: string) => (
    <Button
      aria-pressed={axis[name]}
      title={title}
      onClick={() => bridge.call("choose", { option: name, value: !axis[name] })}
    >
      {text}
    </Button>
  );

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: keys come from the controls inside
    <div
      className="ac-timeline"
      onKeyDown={(event) => {
        const history = historyKey(event);
        if (!history) return;
        event.preventDefault();
        bridge.call(history);
      }}
    >
      <div className="ac-track">
        <div className="ac-toolbar">
          <Tool
            icon={player.isPlaying ? Pause : Play}
            label={player.isPlaying ? "Pause" : "Play"}
            keys="Space"
            onClick={() => player.setPlaying(!player.isPlaying)}
          />
          <Choice
            label="Speed"
            value={player.speed}
            options={SPEEDS.map((speed) => [speed, `${speed}×`])}
            choose={player.setSpeed}
          />
          <Field
            aria-label="Time"
            className="ac-clock"
            value={spelt(cursor)}
            commit={(time) => bridge.call("scrub", { time })}
          />
          <small>{units(unit)}</small>
          {!isReplay && (
            <Tool
              icon={Flag}
              className="ac-editing"
              label="Make this time the model's now"
              disabled={cursor === axis.now}
              onClick={() => bridge.call("make_now")}
            />
          )}
          <span className="ac-gap" />
          {!isReplay &&
            option("filtered", "Filtered", "At each time, use only the observations up to it")}
          {option("log_scale", "Log", "A logarithmic scale, for rare faults")}
          <hr />
          <Field aria-label="Plot from" value={spelt(start)} commit={(to) => frame([to, end])} />
          <small>to</small>
          <Field aria-label="Plot until" value={spelt(end)} commit={(to) => frame([start, to])} />
          <Tool icon={ZoomOut} label="Show more time" keys="−" onClick={() => zoom(2)} />
          <Tool icon={ZoomIn} label="Show less time" keys="+" onClick={() => zoom(0.5)} />
          <Tool
            icon={Scan}
            label="Fit the time axis"
            keys="F"
            disabled={axis.isFitted}
            onClick={() => frame(null)}
          />
        </div>
        <div className="ac-aside ac-adder">
          <Search
            label="Plot a node"
            names={parts.map(([name, title]) => [name, title])}
            choose={(name) => bridge.call("add_line", { name })}
          />
        </div>
      </div>
      <div className="ac-stack">
        <div className="ac-track ac-ruler">
          <div className="ac-plot">
            <div
              ref={ruler}
              className="ac-frame-area"
              role="slider"
              tabIndex={0}
              aria-label="Time cursor"
              aria-valuemin={start}
              aria-valuemax={end}
              aria-valuenow={cursor}
              aria-valuetext={`${cursor} ${unit}`}
              onPointerDown={press}
              onKeyDown={onRulerKey}
            >
              {ticks(axis)
                .filter((time) => Math.abs(share(axis, time) - share(axis, cursor)) > 0.06)
                .filter((time) => time < 1e4 || share(axis, time) < 0.99) // or it runs into the keys
                .map((time) => (
                  <small key={time} style={{ left: percent(axis, time) }}>
                    {grouped(spelt(time))}
                  </small>
                ))}
              {isShown(axis, cursor) && (
                <b style={{ left: percent(axis, cursor) }}>{grouped(spelt(cursor))}</b>
              )}
            </div>
          </div>
          <div className="ac-aside">
            <small>
              {isReplay ? `Sample stamped ${axis.stamp}` : `At ${unit} ${spelt(cursor)}`}
            </small>
          </div>
        </div>
        <div className="ac-guides">
          {ticks(axis).map((time) => (
            <i key={time} style={{ left: percent(axis, time) }} />
          ))}
          {[...new Set(times)]
            .filter((time) => isShown(axis, time))
            .map((time) => (
              <i key={time} className="ac-event" style={{ left: percent(axis, time) }} />
            ))}
          {isShown(axis, cursor) && (
            <i className="ac-cursor" style={{ left: percent(axis, cursor) }} />
          )}
        </div>
        {legends.map((legend) => (
          <Plot key={legend.id} legend={legend} window={window} scrub={press} />
        ))}
        {!isReplay && <Lane axis={axis} scrub={scrub} />}
      </div>
    </div>
  );
}

export function Timeline() {
  const axis = useTrait<Axis | null>("axis");
  return axis && <Stack sent={axis} />;
}
