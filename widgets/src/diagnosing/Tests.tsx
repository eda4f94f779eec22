// A test, with what each of its outcomes would conclude. One click records an outcome.
import { useBridge, useLocked } from "../bridge";
import { Button, Field, short } from "../controls";
import type { Named, Test } from "./types";

export const money = (cost: number) =>
  cost.toLocaleString("en", { maximumSignificantDigits: cost < 1e4 ? 4 : 9 });

type CostProps = { of: Named; kind: string; cost: number; isAssumed: boolean };

/** A stand-in for an unknown cost shows as the placeholder. */
export function Cost({ of, kind, cost, isAssumed }: CostProps) {
  const bridge = useBridge();
  return (
    <Field
      className="ac-cost"
      aria-label={`Cost to ${kind} ${of.title}`}
      title={isAssumed ? "A stand-in, since the model has no such cost" : `Cost to ${kind}`}
      inputMode="decimal"
      readOnly={useLocked()}
      placeholder={money(cost)}
      value={isAssumed ? "" : String(cost)}
      commit={(text) =>
        bridge.call("set_figure", { name: of.name, part: "costs", key: kind, text })
      }
    />
  );
}

export function Outcomes({ test: { name, title, outcomes } }: { test: Test }) {
  const bridge = useBridge();
  return outcomes.map(([state, chance, suspect, suspicion]) => (
    <button
      key={state}
      type="button"
      className="ac-outcome-of"
      aria-label={`${title} is ${state}`}
      title={`Record that ${title} is ${state}. The chance of that is ${chance}.`}
      onClick={() => bridge.call("sense", { name, state })}
    >
      <b>{state}</b>
      <small>{chance}</small>
      {suspicion && <span>→ {suspect ?? "no fault"}</span>}
      {suspect && <small>{suspicion}</small>}
    </button>
  ));
}

export function TestRow({ test }: { test: Test }) {
  const bridge = useBridge();
  return (
    <div className="ac-next-test">
      <div className="ac-item" data-role={test.isInspection ? "fault" : "test"}>
        <i className="ac-role" title={test.isInspection ? "An inspection" : "A test"} />
        <Button
          className="ac-link"
          title={test.title}
          onClick={() => bridge.call("reveal", { name: test.name })}
        >
          {test.title}
        </Button>
        <small title="What it is expected to tell about each fault, added up">
          {short(test.bits)} bits for
        </small>
        <Cost of={test} kind="sense" cost={test.cost} isAssumed={test.isAssumed} />
      </div>
      <Outcomes test={test} />
    </div>
  );
}
