// The thresholds on a signal's plot. Letting one go rewrites its formula.
import { type KeyboardEvent, type PointerEvent, useState } from "react";
import { useBridge } from "../bridge";
import { follow } from "../dragging";
import { useNewest } from "../newest";
import { type Handle, tidy } from "../timeline/axis";

type Props = { row: number; index: number; handle: Handle };

function Threshold({ row, index, handle }: Props) {
  const bridge = useBridge();
  const [dragged, setDragged] = useState<number | null>(null);
  const [held, send] = useNewest((value: number) => bridge.call("drag", { row, index, value }));
  const { name, operator, span, step } = handle;
  const [low, high] = span;
  const value = dragged ?? held ?? handle.value;
  const rounded = (number: number) => tidy(Math.round(number / step) * step);
  const press = (first: PointerEvent) => {
    const height = first.currentTarget.parentElement?.clientHeight ?? 1;
    const at = ({ clientY }: { clientY: number }) =>
      rounded(value + ((first.clientY - clientY) / height) * (high - low));
    follow(
      first,
      (event) => setDragged(at(event)),
      (event, wasDrag) => {
        setDragged(null);
        if (wasDrag) send(at(event));
      },
    );
  };
  const onKey = (event: KeyboardEvent) => {
    const steps = ({ ArrowUp: 1, ArrowDown: -1 }[event.key] ?? 0) * (event.shiftKey ? 10 : 1);
    if (!steps) return;
    event.preventDefault();
    send(tidy(value + steps * step));
  };
  return (
    <div
      className="ac-threshold"
      style={{ top: `${100 * Math.min(1, Math.max(0, (high - value) / (high - low)))}%` }}
      role="slider"
      tabIndex={0}
      aria-label={`Threshold of ${name}`}
      aria-orientation="vertical"
      aria-valuenow={value}
      title={`Drag, or use the arrows, to rewrite ${name}`}
      onPointerDown={press}
      onKeyDown={onKey}
    >
      <span style={{ left: `${1 + 24 * (index % 4)}%` }}>
        <small>{name}</small> {operator} {value}
      </span>
    </div>
  );
}

export function Thresholds({ row, handles }: { row: number; handles: Handle[] }) {
  if (!handles.length) return null;
  return (
    <div className="ac-thresholds">
      {handles.map((handle, index) => (
        <Threshold key={index} row={row} index={index} handle={handle} />
      ))}
    </div>
  );
}
