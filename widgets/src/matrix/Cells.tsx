// The grid itself. Only the cells in view are in the page, so its size doesn't matter.
import { type KeyboardEvent, type MouseEvent, useEffect, useId, useRef, useState } from "react";
import { Belief } from "../Belief";
import { useBridge, useTrait } from "../bridge";
import { classes, isEnter } from "../controls";
import { takeFocus } from "../signals";
import type { Bar } from "../types";
import type { Cursor, Line, Readings } from "./types";

// matrix.css draws to these measures.
const [WIDTH, HEIGHT, LEFT, TOP] = [36, 24, 250, 132];
const SPARE = 2; // lines drawn beyond the view
const SIGNS: Record<string, string> = { pass: "✓", fail: "✕", other: "~" };

type Props = {
  faults: Line[];
  tests: Line[];
  cellAt: (fault: Line, test: Line) => string;
  cursor: Cursor;
  setCursor: (cursor: Cursor) => void;
};

/** What fits in a cell. Its title and its editor have the whole number. */
function brief(text: string) {
  if (!text || text === "100%") return text;
  if (text === "X") return "●";
  const percent = Number.parseFloat(text) * 100;
  return percent < 1 ? "<1%" : percent > 99 ? ">99%" : `${Math.round(percent)}%`;
}

function inView(lines: Line[], offset: number, length: number, size: number) {
  const first = Math.max(0, Math.floor(offset / size) - SPARE);
  const shown = lines.slice(first, Math.ceil((offset + length) / size) + SPARE);
  return shown.map((line, index) => [line, first + index] as const);
}

export function Cells({ faults, tests, cellAt, cursor, setCursor }: Props) {
  const bridge = useBridge();
  const readings = useTrait<Readings | null>("readings");
  const box = useRef<HTMLDivElement>(null);
  const id = useId();
  const [view, setView] = useState({ x: 0, y: 0, width: 0, height: 0 });
  const [typed, setTyped] = useState<string | null>(null);
  const { row, column } = cursor;
  const [fault, test] = [faults[row], tests[column]];
  const bars = new Map(readings?.bars.map((bar) => [bar[0], bar]));

  useEffect(() => {
    const element = box.current;
    if (!element) return;
    const measure = () =>
      setView({
        x: element.scrollLeft,
        y: element.scrollTop,
        width: element.clientWidth - LEFT,
        height: element.clientHeight - TOP,
      });
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener("scroll", measure);
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    const element = box.current;
    if (!element) return;
    const within = (now: number, at: number, size: number, room: number) =>
      at < 0 ? now : Math.min(at * size, Math.max(now, (at + 1) * size - room));
    element.scrollTo(
      within(element.scrollLeft, column, WIDTH, element.clientWidth - LEFT),
      within(element.scrollTop, row, HEIGHT, element.clientHeight - TOP),
    );
  }, [row, column]);

  const enter = (text: string, at: Cursor = cursor) => {
    const isBlock = /[\t\n]/.test(text);
    const names = (lines: Line[], from: number) =>
      lines.slice(from, isBlock ? undefined : from + 1).map(({ name }) => name);
    bridge.call("enter", { faults: names(faults, at.row), tests: names(tests, at.column), text });
  };
  const press = (at: Cursor) => {
    const [fault, test] = [faults[at.row], tests[at.column]];
    if (fault && test) enter(cellAt(fault, test) ? "" : "X", at);
    else if (test) bridge.call("cycle", { name: test.name });
    else if (fault) bridge.call("select", { name: fault.name });
  };
  const move = (down: number, across: number) =>
    setCursor({
      row: Math.max(-1, Math.min(faults.length - 1, row + down)),
      column: Math.max(-1, Math.min(tests.length - 1, column + across)),
    });
  const page = Math.floor(view.height / HEIGHT);
  const clear = () =>
    fault && test
      ? enter("")
      : (fault ?? test) && bridge.call("remove", { name: (fault ?? test)?.name });
  const edit = () =>
    fault && test
      ? setTyped(cellAt(fault, test))
      : (fault ?? test) && bridge.call("select", { name: (fault ?? test)?.name });
  const keys: Record<string, () => unknown> = {
    ArrowUp: () => move(-1, 0),
    ArrowDown: () => move(1, 0),
    ArrowLeft: () => move(0, -1),
    ArrowRight: () => move(0, 1),
    PageUp: () => move(-page, 0),
    PageDown: () => move(page, 0),
    Home: () => move(0, -column),
    End: () => move(0, tests.length),
    " ": () => press(cursor),
    x: () => fault && test && enter("X"),
    Enter: edit,
    F2: edit,
    Delete: clear,
    Backspace: clear,
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.target !== box.current || event.ctrlKey || event.metaKey) return;
    const starts = fault && test && /^[\d.,]$/.test(event.key);
    const action = starts ? () => setTyped(event.key) : keys[event.key === "X" ? "x" : event.key];
    if (!action) return;
    event.preventDefault();
    action();
  };
  const onEditorKey = (event: KeyboardEvent<HTMLInputElement>) => {
    const isDone = isEnter(event) || ["ArrowUp", "ArrowDown", "Tab"].includes(event.key);
    if (!isDone && event.key !== "Escape") return;
    event.preventDefault();
    event.stopPropagation();
    if (!isDone) event.currentTarget.dataset.dropped = "true";
    takeFocus(box.current); // leaving the editor sends its text
    if (isDone)
      (event.key === "Tab"
        ? keys.ArrowRight
        : keys[event.key === "Enter" ? "ArrowDown" : event.key])?.();
  };
  const click = (at: Cursor, act: () => unknown) => (event: MouseEvent) => {
    takeFocus(box.current);
    setCursor(at);
    if (event.detail < 2 || at.row < 0) act();
  };

  const rows = inView(faults, view.y, view.height, HEIGHT);
  const columns = inView(tests, view.x, view.width, WIDTH);
  return (
    <div
      ref={box}
      className="ac-cells"
      role="application"
      aria-label="D-matrix"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the grid takes keys
      tabIndex={0}
      aria-activedescendant={id}
      onKeyDown={onKeyDown}
      onPaste={(event) => {
        if (event.target !== box.current || !fault || !test) return;
        event.preventDefault();
        enter(event.clipboardData.getData("text/plain"));
      }}
    >
      <div style={{ width: LEFT + tests.length * WIDTH, height: TOP + faults.length * HEIGHT }}>
        <div className="ac-tests">
          <div className="ac-corner">
            <small>
              <span className="ac-editing">
                Click a cell to mark it, or type the probability of detection.{" "}
              </span>
              Click under a test to give its result.
            </small>
          </div>
          {columns.map(([{ name, title, index }, at]) => {
            const [kind, words] = readings?.results[index] ?? ["", ""];
            const place = { row: -1, column: at };
            return (
              <div
                key={name}
                id={at === column && row < 0 ? id : undefined}
                className={classes(at === column && (row < 0 ? "ac-cursor" : "ac-lined"))}
                style={{ left: LEFT + at * WIDTH }}
              >
                <button
                  type="button"
                  tabIndex={-1}
                  title={title}
                  onClick={click(place, () => bridge.call("select", { name }))}
                >
                  <span>{title}</span>
                </button>
                <button
                  type="button"
                  tabIndex={-1}
                  data-result={kind}
                  title={`${title}: ${words}`}
                  aria-label={`${title}: ${words}`}
                  onClick={click(place, () => press(place))}
                >
                  {SIGNS[kind]}
                </button>
              </div>
            );
          })}
        </div>
        {rows.map(([line, down]) => (
          <div
            key={line.name}
            className={classes("ac-fault", down === row && "ac-lined")}
            style={{ top: TOP + down * HEIGHT }}
          >
            <div
              id={down === row && column < 0 ? id : undefined}
              className={classes(down === row && column < 0 && "ac-cursor")}
            >
              <Belief
                bar={
                  (bars.get(line.name)?.with(1, line.title) as Bar) ?? [
                    line.name,
                    line.title,
                    0,
                    0,
                    "–",
                    "",
                    0,
                    "",
                  ]
                }
                tabIndex={-1}
                onClick={click({ row: down, column: -1 }, () => press({ row: down, column: -1 }))}
              />
            </div>
            {columns.map(([other, across]) => {
              const text = cellAt(line, other);
              const at = { row: down, column: across };
              const isHere = down === row && across === column;
              // A click would wipe out a number that someone has worked out, so it opens it.
              const act = () => (text && text !== "X" ? setTyped(text) : press(at));
              return (
                <button
                  key={other.name}
                  id={isHere ? id : undefined}
                  type="button"
                  tabIndex={-1}
                  className={classes(text && "ac-linked", isHere && "ac-cursor")}
                  data-seen={readings?.results[other.index]?.[0]}
                  style={{ left: LEFT + across * WIDTH }}
                  title={`${line.title} → ${other.title}${text && `: ${text}`}`}
                  onClick={click(at, act)}
                >
                  {brief(text)}
                </button>
              );
            })}
          </div>
        ))}
        {typed !== null && (
          <input
            ref={takeFocus}
            aria-label="Cell"
            style={{ left: LEFT + column * WIDTH, top: TOP + row * HEIGHT }}
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
            onKeyDown={onEditorKey}
            onBlur={({ target }) => {
              if (!target.dataset.dropped && fault && test && typed !== cellAt(fault, test))
                enter(typed);
              setTyped(null);
            }}
          />
        )}
      </div>
    </div>
  );
}
