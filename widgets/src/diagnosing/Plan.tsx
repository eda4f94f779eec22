// Fix or replace: what replacing saves, by the time that is left.
import { useBridge } from "../bridge";
import { Field, short, units } from "../controls";
import { money } from "./Tests";
import type { Plan } from "./types";

const [WIDTH, HEIGHT, LEFT, BOTTOM] = [256, 104, 34, 15];

function Chart({ plan: { left, saving, zones, horizon, unit, rule } }: { plan: Plan }) {
  const [least, most] = [Math.min(0, ...saving), Math.max(0, ...saving)];
  const span = most - least || 1;
  const x = (time: number) => LEFT + ((WIDTH - LEFT) * time) / horizon;
  const y = (value: number) => 17 + ((HEIGHT - BOTTOM - 23) * (most - value)) / span;
  const ticks = [0, ...[least, most].filter((value) => Math.abs(value) > 0.18 * span)];
  return (
    <svg className="ac-plan" viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={rule}>
      {zones.map(([start, end, replaces]) => (
        <g key={start} data-replaces={replaces}>
          <rect x={x(start)} width={x(end) - x(start)} height={HEIGHT - BOTTOM} />
          {x(end) - x(start) > (replaces ? 44 : 20) && (
            <text x={x(start) + 4} y={11}>
              {replaces ? "replace" : "fix"}
            </text>
          )}
        </g>
      ))}
      <line x1={LEFT} x2={WIDTH} y1={y(0)} y2={y(0)} />
      <polyline
        points={left.map((time, index) => `${x(time)},${y(saving[index] ?? 0)}`).join(" ")}
      />
      {ticks.map((value) => (
        <text key={value} x={LEFT - 4} y={y(value) + 3} textAnchor="end">
          {value < 0 && "−"}
          {short(Math.abs(value))}
        </text>
      ))}
      <text x={LEFT} y={HEIGHT - 3}>
        0
      </text>
      <text x={x(horizon / 2)} y={HEIGHT - 3} textAnchor="middle">
        {units(unit)} left
      </text>
      <text x={WIDTH} y={HEIGHT - 3} textAnchor="end">
        {short(horizon)}
      </text>
    </svg>
  );
}

export function PlanView({ plan }: { plan: Plan }) {
  const bridge = useBridge();
  const option = (name: "horizon" | "punish", label: string, title: string) => (
    <Field
      aria-label={label}
      title={title}
      inputMode="decimal"
      value={String(plan[name])}
      commit={(text) => bridge.call("choose", { option: name, text })}
    />
  );
  return (
    <>
      <p>{plan.rule}</p>
      <small>Saved by replacing instead of fixing{!plan.isExact && " (approximate)"}</small>
      <Chart plan={plan} />
      <div className="ac-repairs">
        <div>
          <small>Horizon</small>
          {option("horizon", "Horizon", `How many ${units(plan.unit)} the system must still serve`)}
        </div>
        <div>
          <small>Punish</small>
          {option("punish", "Punish factor", "After a fix, the part survives as S to this power")}
        </div>
      </div>
      <small>
        Expected cost to the horizon: {money(plan.costs.fix)} if fixed now,{" "}
        {money(plan.costs.replace)} if replaced.
      </small>
    </>
  );
}
