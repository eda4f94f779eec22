// The ranked faults. The open one has its costs, its repairs and its plan.
import { Crosshair } from "lucide-react";
import { useBridge } from "../bridge";
import { Button, classes, Tool } from "../controls";
import { PlanView } from "./Plan";
import { Cost } from "./Tests";
import type { Advice, Fault, Part } from "./types";

function Opened({ part, canRepair }: { part: Part; canRepair: boolean }) {
  const bridge = useBridge();
  const cost = (kind: keyof Part["costs"]) => (
    <Cost of={part} kind={kind} cost={part.costs[kind][0]} isAssumed={part.costs[kind][1]} />
  );
  const repair = (kind: "fix" | "replace", text: string) => (
    <div>
      <Button
        className={classes(part.plan?.action === kind && "ac-advised")}
        aria-label={`${text} ${part.title}`}
        disabled={!canRepair}
        onClick={() => bridge.call(kind, { name: part.name })}
      >
        {text}
      </Button>
      {cost(kind)}
    </div>
  );
  return (
    <div className="ac-part">
      <div className="ac-repairs">
        {repair("fix", "Fix")}
        {repair("replace", "Replace")}
      </div>
      {part.plan ? <PlanView plan={part.plan} /> : <small>{part.lack}</small>}
    </div>
  );
}

export function FaultRow({ fault, advice }: { fault: Fault; advice: Advice }) {
  const bridge = useBridge();
  const { name, title, value, text, prior, ratio, isSought } = fault;
  const part = advice.part?.name === name ? advice.part : null;
  return (
    <div>
      <div className="ac-item">
        <button
          type="button"
          className={classes("ac-culprit", ratio.startsWith("×") && "ac-risen")}
          aria-label={title}
          aria-expanded={!!part}
          title={`${title}: ${text}, from ${prior}. Click for its costs and repairs.`}
          style={{ backgroundSize: `${100 * value}% 100%` }}
          onClick={() => bridge.call("open_part", { name: part ? "" : name })}
        >
          <span>{title}</span>
          <b>{text}</b>
          <small>{ratio}</small>
        </button>
        <Tool
          icon={Crosshair}
          label={`Rank the tests for ${title}`}
          className={classes(isSought && "ac-sought")}
          onClick={() => bridge.call("seek", { name })}
        />
      </div>
      {part && <Opened part={part} canRepair={advice.canRepair} />}
    </div>
  );
}
