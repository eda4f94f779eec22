// The lane of observations and repairs. A click places one; a mark can be dragged and removed.
import { Plus, RefreshCw, Trash2, Wrench } from "lucide-react";
import { type KeyboardEvent, type PointerEvent, useEffect, useRef, useState } from "react";
import { useBridge, useTrait } from "../bridge";
import { Choice, classes, Field, Tool } from "../controls";
import { follow } from "../dragging";
import { useNewest } from "../newest";
import type { Act, Axis, Mark, MarkKey, Part, Span } from "./axis";
import { percent, share, snapped, spelt, stepsOf, tidy, timeAt } from "./axis";

const TIER = 21; // pixels
const MOST_TIERS = 4;
const ACTS: [Act, string][] = [
  ["repair", "repaired"],
  ["replacement", "replaced"],
];
const ICONS = { seen: null, repair: Wrench, replacement: RefreshCw };
const isSame = (a: MarkKey | null, b: MarkKey) => JSON.stringify(a) === JSON.stringify(b);
const words = ([start, end]: Span | MarkKey) =>
  start === end ? `at ${spelt(start)}` : `from ${spelt(start)} to ${spelt(end)}`;

/** What a click on the lane places. It follows the selection on the canvas. */
function usePen(selected: string | null) {
  const parts = useTrait<Part[]>("nodes");
  const [name, setName] = useState(selected);
  const [wanted, setWhat] = useState("");
  useEffect(() => setName((old) => selected ?? old), [selected]);
  const part =
    parts.find(([each]) => each === name) ?? parts.find((each) => each[4] === "test") ?? parts[0];
  const [node = "", title = "", states = [], healthy = "", role = ""] = part ?? [];
  const options = states.map((state): [string, string] => [`=${state}`, state]);
  if (role !== "test" && role !== "effect") options.push(...ACTS);
  const [what = "", text = ""] =
    options.find(([key]) => key === wanted) ??
    options.find(([key]) => key !== `=${healthy}`) ??
    options[0] ??
    [];
  const act = (what.startsWith("=") ? "seen" : what) as Act;
  const controls = (
    <>
      <Choice
        label="Node to place"
        value={node}
        options={parts.map(([key, text]) => [key, text])}
        choose={setName}
      />
      <Choice label="What to place" value={what} options={options} choose={setWhat} />
    </>
  );
  return { keywords: { node, act, state: text }, label: `${title}: ${text}`, controls };
}

function useWidth() {
  const frame = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(600);
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width || 600));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);
  return [frame, width] as const;
}

/** Stack the marks so that their labels keep apart. Near the right edge a label turns left. */
function stacked(axis: Axis, marks: Mark[], width: number) {
  const ends: number[] = [];
  return marks.map((mark) => {
    const [from, to] = [share(axis, mark.key[0]) * width, share(axis, mark.key[1]) * width];
    const size = Math.min(190, 6.4 * mark.label.length + (mark.act === "seen" ? 16 : 32));
    const isTurned = from + size > width + 14;
    const left = isTurned ? Math.min(from, to - size) : from;
    let tier = ends.findIndex((end) => end <= left);
    if (tier < 0) tier = ends.length < MOST_TIERS ? ends.length : ends.indexOf(Math.min(...ends));
    ends[tier] = Math.max(to, left + size) + 3;
    return { mark, tier, isTurned };
  });
}

export function Lane({ axis, scrub }: { axis: Axis; scrub: (time: number) => void }) {
  const bridge = useBridge();
  const pen = usePen(axis.selected);
  const [frame, width] = useWidth();
  const marks = useTrait<Mark[]>("marks");
  const [chosen, setChosen] = useState<MarkKey | null>(null);
  const [ghost, setGhost] = useState<Span | null>(null);
  const drag = useRef({ key: null as MarkKey | null, gesture: 0 }).current;
  const shift = async (start: number | string, end: number | string) => {
    const reply = await bridge.call<MarkKey>("shift", { ...drag, start, end });
    if (reply.ok) drag.key = reply.result;
    setChosen(drag.key);
  };
  const [held, hold] = useNewest((span: Span) => shift(...span));
  const grab = (key: MarkKey) => {
    if (!held) Object.assign(drag, { key, gesture: Math.random() });
    setChosen(key);
  };
  const at = (event: { clientX: number }) => timeAt(axis, frame.current as Element, event);
  const place = ([start, end]: Span) => bridge.call("place", { ...pen.keywords, start, end });
  const erase = (key: MarkKey) => {
    frame.current?.closest(".ac-timeline")?.querySelector<HTMLElement>("[role=slider]")?.focus();
    bridge.call("erase", { key });
  };

  const pressLane = (press: PointerEvent) => {
    const first = at(press);
    const span = (event: globalThis.PointerEvent): Span => {
      const last = pen.keywords.act === "seen" ? at(event) : first;
      return [Math.min(first, last), Math.max(first, last)];
    };
    follow(
      press,
      (event) => setGhost(span(event)),
      (event, wasDrag) => {
        setGhost(null);
        place(wasDrag ? span(event) : [first, first]);
      },
    );
  };
  const pressMark = (press: PointerEvent, key: MarkKey) => {
    press.stopPropagation();
    grab(key);
    const [start, end] = key;
    const origin = at(press);
    const grip = (press.target as HTMLElement).dataset.grip;
    const moved = (event: globalThis.PointerEvent) => {
      const to = snapped(axis, start + at(event) - origin);
      hold(grip ? [start, Math.max(start, at(event))] : [to, tidy(to + end - start)]);
    };
    follow(press, moved, (_, wasDrag) => wasDrag || scrub(start));
  };
  const onKey = (event: KeyboardEvent, key: MarkKey) => {
    const steps = stepsOf(event);
    const [start, end] = held ?? key;
    if (steps) {
      grab(key);
      const to = snapped(axis, start + steps * axis.step);
      hold([to, tidy(to + end - start)]);
    } else if (event.key === "Delete" || event.key === "Backspace") erase(key);
    else if (event.key === "Enter") scrub(start);
    else if (event.key === "Escape") setChosen(null);
    else return;
    event.preventDefault();
  };

  const [from, to] = axis.window;
  const visible = marks.filter(({ key }) => key[1] >= from && key[0] <= to);
  const tiers = stacked(axis, visible, width);
  const current = marks.find(({ key }) => isSame(chosen, key));
  const box = ([start, end]: Span | MarkKey, isTurned = false) => ({
    ...(isTurned
      ? { right: `${100 - 100 * share(axis, Math.min(end, to))}%` }
      : { left: percent(axis, Math.max(start, from)) }),
    "--ac-span": `${(share(axis, Math.min(end, to)) - share(axis, Math.max(start, from))) * width}px`,
  });
  const depth = Math.max(current ? 2 : 1, ...tiers.map(({ tier }) => tier + 2));
  // A mark that moves past another is a new element, which must take the focus with it.
  const refocus = (element: HTMLElement | null) => {
    const active = document.activeElement;
    if (drag.key && (active === document.body || active?.matches(".ac-mark")))
      element?.focus({ preventScroll: true });
  };
  const edit = (key: MarkKey, isEnd: boolean) => (text: string) => {
    grab(key);
    return isEnd ? shift(key[0], text || key[0]) : shift(text, key[0] === key[1] ? text : key[1]);
  };

  return (
    <section className="ac-track ac-lane" aria-label="Observations">
      <div className="ac-plot" style={{ minHeight: depth * TIER + 10 }}>
        <small className="ac-side-label">Events</small>
        <div
          ref={frame}
          className="ac-frame-area"
          onPointerDown={pressLane}
          onPointerMove={(event) => {
            if (event.buttons) return;
            setGhost(event.target === event.currentTarget ? [at(event), at(event)] : null);
          }}
          onPointerLeave={(event) => event.buttons || setGhost(null)}
        >
          {!marks.length && !ghost && (
            <small className="ac-hint">
              Click here to place “{pen.label}”, or drag over an interval.
            </small>
          )}
          {tiers.map(({ mark: { key, act, label, conflict }, tier, isTurned }, index) => {
            const Icon = ICONS[act];
            const isChosen = isSame(chosen, key);
            return (
              <button
                key={index}
                ref={isChosen ? refocus : undefined}
                type="button"
                className={classes("ac-mark", isTurned && "ac-turned", conflict && "ac-at-odds")}
                style={{ ...box(isChosen && held ? held : key, isTurned), top: 5 + tier * TIER }}
                data-act={act}
                aria-pressed={isChosen}
                aria-label={`${label} ${words(key)}`}
                title={`${label} ${words(key)}. Drag or use the arrows; Delete removes it.`}
                onPointerDown={(press) => pressMark(press, key)}
                onFocus={() => held || setChosen(key)}
                onKeyDown={(event) => onKey(event, key)}
              >
                {Icon && <Icon size={11} />}
                <span>{conflict ? `⚠ ${label}` : label}</span>
                {key[0] < key[1] && <i data-grip="end" />}
              </button>
            );
          })}
          {ghost && (
            <span
              className={classes("ac-mark ac-ghost", share(axis, ghost[0]) > 0.75 && "ac-turned")}
              style={{ ...box(ghost, share(axis, ghost[0]) > 0.75), bottom: 5 }}
            >
              <span>{`${pen.label} ${words(ghost)}`}</span>
            </span>
          )}
        </div>
      </div>
      <div className="ac-aside">
        <div className="ac-pen">
          {pen.controls}
          <Tool
            icon={Plus}
            label="Place at the cursor"
            onClick={() => place([axis.cursor, axis.cursor])}
          />
        </div>
        {current && (
          <div className="ac-pen">
            <small>at</small>
            <Field
              aria-label="Time of the mark"
              value={spelt(current.key[0])}
              commit={edit(current.key, false)}
            />
            {current.act === "seen" && (
              <>
                <small>until</small>
                <Field
                  aria-label="End of the mark"
                  value={current.key[1] > current.key[0] ? spelt(current.key[1]) : ""}
                  commit={edit(current.key, true)}
                />
              </>
            )}
            {current.act === "repair" && (
              <>
                <small title="After any repair, a part survives as S to this power">power</small>
                <Field
                  aria-label="Power after a repair"
                  value={String(axis.punish)}
                  commit={(value) => bridge.call("choose", { option: "punish", value })}
                />
              </>
            )}
            <Tool icon={Trash2} label="Remove the mark" onClick={() => erase(current.key)} />
          </div>
        )}
      </div>
    </section>
  );
}
