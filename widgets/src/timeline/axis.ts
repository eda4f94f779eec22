// What Python's `Timeline` sends, and the arithmetic of its time axis.
export type Span = [start: number, end: number];
export type Axis = {
  window: Span;
  step: number;
  cursor: number;
  now: number;
  unit: string;
  /** In a replay, the stamp of the sample at the cursor. */
  stamp: string | null;
  runs: number[];
  isFitted: boolean;
  selected: string | null;
  filtered: boolean;
  log_scale: boolean;
  punish: number;
};
export type Act = "seen" | "repair" | "replacement";
export type MarkKey = [start: number, end: number, node: string, isDone: boolean];
export type Mark = { key: MarkKey; act: Act; label: string; conflict: boolean };
export type Part = [name: string, title: string, states: string[], healthy: string, role: string];
export type Handle = { name: string; operator: string; value: number; span: Span; step: number };
export type Legend = {
  id: number;
  title: string;
  height: number;
  keys: { label: string; colour: string; value: string; node: string; action: string }[];
  handles: Handle[];
  kind: string;
  caption: string;
  note: string;
  problem: string;
  isStale: boolean;
};

export const tidy = (time: number) => Number(time.toPrecision(12));

export const share = ({ window: [start, end] }: Axis, time: number) =>
  (time - start) / (end - start);

export const percent = (axis: Axis, time: number) => `${100 * share(axis, time)}%`;

export const isShown = ({ window: [start, end] }: Axis, time: number) =>
  time >= start && time <= end;

export function snapped({ window: [start, end], step }: Axis, time: number) {
  return Math.min(end, Math.max(start, tidy(Math.round(time / step) * step)));
}

/** The time under the pointer, in an element as wide as the plots' frames. */
export function timeAt(axis: Axis, frame: Element, { clientX }: { clientX: number }) {
  const { left, width } = frame.getBoundingClientRect();
  const [start, end] = axis.window;
  return snapped(axis, start + ((clientX - left) / width) * (end - start));
}

export function ticks({ window: [start, end] }: Axis): number[] {
  const least = (end - start) / 10;
  const decade = 10 ** Math.floor(Math.log10(least));
  const gap = decade * ([1, 2, 5].find((part) => part * decade >= least * 0.999) ?? 10);
  const first = Math.ceil(tidy(start / gap));
  const length = Math.floor(tidy(end / gap)) - first + 1;
  return Array.from({ length }, (_, index) => tidy((first + index) * gap));
}

/** A time as it was typed; or, if it was worked out and has no end, to six digits. */
export function spelt(exact: number) {
  const isTyped = tidy(exact) === Number(exact.toPrecision(10));
  const time = isTyped ? tidy(exact) : Number(exact.toPrecision(6));
  return time >= 1e7 || (time > 0 && time < 1e-4) ? time.toExponential() : String(time);
}

/** How many steps of the axis an arrow key asks for. */
export const stepsOf = (event: { key: string; shiftKey: boolean }) =>
  (({ ArrowLeft: -1, ArrowRight: 1 })[event.key] ?? 0) * (event.shiftKey ? 10 : 1);
