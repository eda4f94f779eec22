// The panel that says what to test or repair next; see diagnosing.py.
import { CircleCheck, ListChecks, Undo2, X } from "lucide-react";
import { type MouseEvent, useRef } from "react";
import { useBridge, useTrait } from "../bridge";
import { Button, Choice, count, Section, Tool } from "../controls";
import { Tab } from "../frames";
import { SingleFault } from "../SingleFault";
import { Slow } from "../Slow";
import { FaultRow } from "./Faults";
import { Log } from "./Log";
import { money, Outcomes, TestRow } from "./Tests";
import type { Advice, Steps } from "./types";

function Suggestion({ advice: { next, isSolved, canRepair } }: { advice: Advice }) {
  const bridge = useBridge();
  if (!next)
    return (
      <div className="ac-suggestion" role="status" data-solved={isSolved}>
        <p>
          {isSolved && <CircleCheck size={14} aria-hidden />}
          {isSolved ? "No fault is left to find." : "This policy has no suspect left."}
        </p>
      </div>
    );
  if (next.kind === "sense")
    return (
      <div className="ac-suggestion" role="status">
        <p>
          <span>
            {next.isInspection ? "Inspect" : "Check"} <b>{next.title}</b> {next.isAgain && "again"}
          </span>
          <small>costs {money(next.cost)}</small>
        </p>
        <Outcomes test={next} />
      </div>
    );
  return (
    <div className="ac-suggestion" role="status">
      <p>
        <span>
          {next.kind === "fix" ? "Fix" : "Replace"} <b>{next.title}</b>
        </span>
        <small>costs {money(next.cost)}</small>
        <Button
          className="ac-primary"
          disabled={!canRepair}
          onClick={() => bridge.call(next.kind, { name: next.name })}
        >
          Do it
        </Button>
      </p>
      {next.chance && (
        <small>On suspicion ({next.chance}), which is cheaper than making sure.</small>
      )}
    </div>
  );
}

function Ranked({ advice }: { advice: Advice }) {
  const bridge = useBridge();
  const { faults, tests, sought, elsewhen } = advice;
  if (!faults.length)
    return (
      <small>
        There are no faults to look for. In the inspector, give some nodes the role fault or cause.
      </small>
    );
  const more = (what: string, number: number) =>
    number > 0 && (
      <Button className="ac-link" onClick={() => bridge.call("list_more", { what })}>
        {number.toLocaleString("en")} more
      </Button>
    );
  const policy = (
    <Choice
      label="Policy"
      value={advice.policy}
      options={advice.policies.map((name) => [name, name.replaceAll("_", " ")])}
      choose={(text) => bridge.call("choose", { option: "policy", text })}
    />
  );
  return (
    <>
      <Section title="Suggested" aside={policy}>
        <Suggestion advice={advice} />
        {!advice.isExact && <small>≈ The model is too wide for exact figures.</small>}
        {elsewhen > 0 && (
          <small>
            ≈ The timeline has {count(elsewhen, "other event")}, counted only through each root
            fault's own probability.
          </small>
        )}
      </Section>
      <Section title="Faults" aside={<small>probability, × prior</small>}>
        {faults.map((fault) => (
          <FaultRow key={fault.name} fault={fault} advice={advice} />
        ))}
        <div className="ac-item">
          <span>{more("faults", advice.moreFaults)}</span>
          <SingleFault isAssumed={advice.singleFault} />
        </div>
      </Section>
      <Section title="Next tests" aside={<small>by information for cost</small>}>
        {sought.length > 0 && (
          <div className="ac-item ac-aim">
            <small>Only for {sought.join(", ")}</small>
            <Tool
              icon={X}
              label="Rank the tests for all faults"
              onClick={() => bridge.call("seek")}
            />
          </div>
        )}
        {tests.map((test) => (
          <TestRow key={test.name} test={test} />
        ))}
        {!tests.length && <small>No test would tell more.</small>}
        {more("tests", advice.moreTests)}
      </Section>
    </>
  );
}

export function Diagnose() {
  const bridge = useBridge();
  const steps = useTrait<Steps | null>("steps");
  const total = steps?.rows.at(-1)?.total ?? 0;
  const own = useRef<HTMLDivElement>(null);
  const scroller = () => own.current?.closest(".anticip-tab");
  // A button that records a step is gone with the next advice, and would take the keys with it.
  // Another takes its place, which the second half of a double click must not press.
  const guard = (event: MouseEvent) => {
    if (
      !(event.target as Element).closest(".ac-outcome-of, .ac-suggestion button, .ac-part button")
    )
      return;
    own.current?.closest<HTMLElement>(".ac-sheet")?.focus({ preventScroll: true });
    if (event.detail > 1) event.stopPropagation();
    else scroller()?.scrollTo({ top: 0 });
  };
  const tools = (
    <>
      {total > 0 && (
        <Button
          className="ac-link ac-spent"
          title="Go to the log"
          onClick={() => scroller()?.scrollTo({ top: 1e6, behavior: "smooth" })}
        >
          Spent <b>{money(total)}</b>
        </Button>
      )}
      <Tool
        icon={Undo2}
        label="Undo the last step"
        keys="Ctrl+Z"
        disabled={!steps?.canUndo}
        onClick={() => bridge.call("undo")}
      />
      <Tool
        icon={ListChecks}
        label="Testability and the decision tree"
        onClick={() => bridge.call("bring_up", { title: "Testability" })}
      />
    </>
  );
  return (
    <Tab title="Diagnose" tools={tools} className="ac-diagnose">
      <div ref={own} onClickCapture={guard}>
        <Slow<Advice>>{(advice) => <Ranked advice={advice} />}</Slow>
        <Log />
      </div>
    </Tab>
  );
}
