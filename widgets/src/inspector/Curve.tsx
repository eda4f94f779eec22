// A survival curve, with handles that shape it and a line at the part's age.
import { type PointerEvent, useRef, useState } from "react";
import { useBridge } from "../bridge";
import { Choice, grouped, Row, units } from "../controls";
import { follow } from "../dragging";
import { useNewest } from "../newest";
import { Dial, short } from "./Dial";

type Points = [age: number, survival: number][];
export type Lifetime = {
  family: string;
  families: string[];
  parameters: [string, number][];
  age: number;
  reach: number;
  points: Points;
  handles: Points;
  fit: { text: string; points: Points } | null;
};

function Sketch({ name, life, unit }: { name: string; life: Lifetime; unit: string }) {
  const bridge = useBridge();
  const frame = useRef<HTMLDivElement>(null);
  const [heldReach, holdReach] = useState<number | null>(null);
  const [, send] = useNewest(([command, keywords]: [string, object]) =>
    bridge.call(command, { name, ...keywords }),
  );
  const reach = heldReach ?? life.reach;
  const line = (points: Points) => points.map(([age, s]) => `${age / reach},${1 - s}`).join(" ");
  const grab = (handle: number | null) => (press: PointerEvent) => {
    const gesture = Math.random();
    const moved = ({ clientX, clientY }: globalThis.PointerEvent) => {
      const box = (frame.current as Element).getBoundingClientRect();
      const age = reach * Math.min(1, Math.max(0, (clientX - box.left) / box.width));
      const survival = 1 - (clientY - box.top) / box.height;
      holdReach(reach);
      if (handle === null) send(["tune", { key: "age", text: short(age, 3), gesture }]);
      else send(["drag", { handle, age: Math.max(age, reach / 500), survival, gesture }]);
    };
    press.preventDefault();
    follow(press, moved, () => holdReach(null));
  };
  const left = (age: number) => `${Math.min(100, (100 * age) / reach)}%`;
  return (
    <div className="ac-curve">
      <div ref={frame}>
        <svg viewBox="0 0 1 1" preserveAspectRatio="none" role="img" aria-label="Survival by age">
          <polygon points={`0,1 ${line(life.points)} 9,1`} />
          {life.fit && <polyline className="ac-data" points={line(life.fit.points)} />}
          <polyline points={line(life.points)} />
        </svg>
        <span
          className="ac-age"
          style={{ left: left(life.age) }}
          title="The age at time 0. Drag it."
          onPointerDown={grab(null)}
        />
        {life.handles.map(([age, survival], index) => (
          <i
            key={index}
            style={{ left: left(age), top: `${100 - 100 * survival}%` }}
            title={`${short(100 * survival, 3)}% survive to ${short(age, 3)}. Drag it.`}
            onPointerDown={grab(index)}
          />
        ))}
      </div>
      <small>
        <span>0</span>
        <span>survival by age</span>
        <span>
          {grouped(reach)} {units(unit)}
        </span>
      </small>
    </div>
  );
}

export function Curve({ name, life, unit }: { name: string; life: Lifetime; unit: string }) {
  const bridge = useBridge();
  const tune = (key: string) => (text: string | number, gesture?: number) =>
    bridge.call("tune", { name, key, text, gesture });
  return (
    <>
      <Sketch name={name} life={life} unit={unit} />
      <Row name="Curve">
        <Choice
          label="Curve"
          value={life.family}
          options={[...new Set([...life.families, life.family])]}
          choose={(family) => bridge.call("set_family", { name, family })}
        />
      </Row>
      {life.parameters.map(([key, value]) => (
        <Dial
          key={life.family + key}
          label={key.charAt(0).toUpperCase() + key.slice(1)}
          value={value}
          set={tune(key)}
        />
      ))}
      <Dial
        label="Age"
        title="The time since new, at time 0"
        value={life.age}
        most={life.reach}
        set={tune("age")}
      />
      {life.age === 0 && <small>It is new, so it cannot have failed by time 0.</small>}
    </>
  );
}
