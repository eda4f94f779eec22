// The inspector when no single node is selected.
import { X } from "lucide-react";
import { Belief } from "../Belief";
import { useBridge, useLocked } from "../bridge";
import { Button, Choice, classes, count, Field, Row, Section, Tool } from "../controls";
import { SingleFault } from "../SingleFault";
import { spelt } from "../timeline/axis";
import type { Overview } from "../types";
import { useUpdate } from "./update";

export const groupFrom = (text: string) =>
  text
    .split(">")
    .map((level) => level.trim())
    .filter(Boolean);

function Several({ overview: { selected, roles } }: { overview: Overview }) {
  const bridge = useBridge();
  const update = useUpdate(selected.map(([name]) => name));
  return (
    <Section title={`${count(selected.length, "node")} selected`}>
      <Row name="Role">
        <Choice
          label="Role"
          value=""
          options={[["", "Set for all…"], ...roles]}
          choose={(role) => update({ role })}
        />
      </Row>
      <Row name="Group">
        <Field
          aria-label="Group"
          placeholder="subsystem > item"
          value=""
          commit={(text) => update({ group: groupFrom(text) })}
        />
      </Row>
      <Button title="Join nodes that stand for one thing" onClick={() => bridge.call("merge")}>
        Merge into {selected[0]?.[1]}
      </Button>
    </Section>
  );
}

export function Summary({ overview }: { overview: Overview }) {
  const bridge = useBridge();
  const { findings, suspects, movers, placeholders, chance } = overview;
  const isLocked = useLocked();
  const reveal = (name?: string) => bridge.call("reveal", { names: [name] });
  const describe = (key: string) => (text: string) =>
    bridge.call("describe", { keywords: { [key]: text } });
  return (
    <>
      <div className="ac-heading">
        <Field aria-label="Model name" value={overview.name} commit={describe("name")} />
        <small>
          {count(overview.nodes, "node")}, {count(overview.arcs, "arc")}
        </small>
      </div>
      {overview.selected.length > 1 && !isLocked && <Several overview={overview} />}
      <Section
        title={
          overview.time === null
            ? "Findings"
            : `Findings at ${overview.time_unit} ${spelt(overview.time)}`
        }
        aside={chance && <small>probability {chance}</small>}
      >
        <div className="ac-list">
          {findings.map(([name, title, words, conflict]) => (
            <div key={name} className={classes("ac-item", conflict && "ac-clash")}>
              <Button className="ac-link" title={title} onClick={() => reveal(name)}>
                {conflict && "⚠ "}
                {title}
              </Button>
              <b title={words}>{words}</b>
              <Tool
                icon={X}
                label={`Release ${title}`}
                onClick={() => bridge.call("observe_node", { name, kind: "is" })}
              />
            </div>
          ))}
        </div>
        {!findings.length && <small>Click a state on the canvas to observe it.</small>}
        {overview.elsewhen > 0 && (
          <small>The timeline has {count(overview.elsewhen, "other event")}.</small>
        )}
        {(suspects.length > 0 || overview.singleFault) && (
          <SingleFault isAssumed={overview.singleFault} />
        )}
      </Section>
      {Object.entries({ "Likeliest faults": suspects, "Risen most": movers }).map(
        ([title, bars]) =>
          bars.length > 0 && (
            <Section key={title} title={title}>
              <div className="ac-suspects">
                {bars.map((bar) => (
                  <Belief key={bar[0]} bar={bar} onClick={() => reveal(bar[0])} />
                ))}
              </div>
            </Section>
          ),
      )}
      {overview.monitored.length > 0 && (
        <Section title="From the monitors">
          {overview.monitored.map(([name, title, words]) => (
            <div key={name} className="ac-item">
              <Button className="ac-link" title={title} onClick={() => reveal(name)}>
                {title}
              </Button>
              <b title={words}>{words}</b>
            </div>
          ))}
        </Section>
      )}
      <Section title="About">
        <Field
          multiline
          aria-label="Notes"
          placeholder="Notes"
          value={overview.notes}
          commit={describe("notes")}
        />
        <Row name="Time unit">
          <Field aria-label="Time unit" value={overview.time_unit} commit={describe("time_unit")} />
        </Row>
        {placeholders.length > 0 && (
          <small>
            Placeholder numbers remain in {count(placeholders.length, "node")}.{" "}
            <Button className="ac-link" onClick={() => reveal(placeholders[0])}>
              Go to the first
            </Button>
          </small>
        )}
      </Section>
    </>
  );
}
