// The panel that explains the beliefs; see why.py.
import { Sigma, Split } from "lucide-react";
import type { ReactNode } from "react";
import { useBridge, useTrait } from "../bridge";
import { Choice, count, Section, Tool } from "../controls";
import { Tab } from "../frames";
import { Slow } from "../Slow";
import { Changes, Combinations, Findings, Swings, Warning } from "./Sections";
import type { Choices, Impact, Part, Reasons, Target } from "./types";

function part<T>(title: string, found: Part<T>, show: (found: T) => ReactNode) {
  if (typeof found !== "string") return found && show(found);
  return (
    <Section title={title}>
      <small>{found}</small>
    </Section>
  );
}

function Heading({ target, impact }: { target: Target; impact: Part<Impact> }) {
  const bridge = useBridge();
  const figures = typeof impact === "object" ? impact : null;
  return (
    <div className="ac-why-target" data-role={target.role}>
      <span title={target.title}>
        <i className="ac-role" /> {target.title}
      </span>
      <b>{figures?.belief}</b>
      <div>
        <Choice
          label="State to explain"
          value={target.state}
          options={target.states}
          choose={(state) => bridge.call("choose_state", { state })}
        />
        {!target.chosen && <small title="Select a node to explain it instead">top fault</small>}
      </div>
      <small>{figures?.prior !== figures?.belief && `from ${figures?.prior}`}</small>
    </div>
  );
}

export function Elsewhen({ events }: { events: number }) {
  if (!events) return null;
  return <small>This leaves out {count(events, "event")} elsewhere on the timeline.</small>;
}

function Body({ found, wanted }: { found: Reasons; wanted: number | null }) {
  const { target, conflict } = found;
  const impossible = typeof conflict === "object" && conflict?.impossible;
  return (
    <>
      {target && <Heading target={target} impact={found.impact} />}
      {!target && !impossible && <small>Select a node, to see why it is believed.</small>}
      <Elsewhen events={found.elsewhen} />
      {part("Conflict", conflict, (each) => (
        <Warning found={each} />
      ))}
      {part("Findings", found.impact, (each) => (
        <Findings found={each} />
      ))}
      {part("Combinations of faults", found.diagnoses, (each) => (
        <Combinations found={each} />
      ))}
      {part("Sensitivity", found.tornado, (each) => (
        <>
          <Swings found={each} />
          <Changes found={found.tuning} wanted={wanted} />
        </>
      ))}
    </>
  );
}

export function Why() {
  const bridge = useBridge();
  const { wanted = null, separation = false } = useTrait<Choices | null>("choices") ?? {};
  const tools = (
    <>
      <Tool
        icon={Split}
        label="Show d-separation on the canvas"
        aria-pressed={separation}
        onClick={() => bridge.call("show_separation", { shown: !separation })}
      >
        <span>Paths</span>
      </Tool>
      <Tool
        icon={Sigma}
        label="Circuit"
        onClick={() => bridge.call("bring_up", { title: "Circuit" })}
      >
        <span>Circuit</span>
      </Tool>
    </>
  );
  return (
    <Tab title="Why" tools={tools} className="ac-reasons">
      <Slow<Reasons>>{(found) => <Body found={found} wanted={wanted} />}</Slow>
    </Tab>
  );
}
