import { X } from "lucide-react";
import { useBridge, useLocked, useTrait } from "../bridge";
import { Button, Choice, Field, ReadOnly, Row, Section, Tool } from "../controls";
import { Figures } from "../Figures";
import { Tab } from "../frames";
import { Search } from "../Search";
import type { Named, Overview, Subject } from "../types";
import { Finding } from "./Finding";
import { Numbers } from "./Numbers";
import { States } from "./States";
import { groupFrom, Summary } from "./Summary";
import { Timing } from "./Timing";
import { useUpdate } from "./update";

function Parents({ node }: { node: Subject }) {
  const bridge = useBridge();
  const update = useUpdate([node.name]);
  const names = useTrait<Named[]>("names");
  const titles = new Map(names);
  return (
    <Section title="Parents">
      {node.parents.map((parent) => (
        <div key={parent} className="ac-item">
          <Button className="ac-link" onClick={() => bridge.call("reveal", { names: [parent] })}>
            {titles.get(parent)}
          </Button>
          <Tool
            icon={X}
            className="ac-editing"
            label={`Remove the arc from ${parent}`}
            onClick={() => update({ parents: node.parents.filter((each) => each !== parent) })}
          />
        </div>
      ))}
      <Search
        className="ac-editing"
        label="Add a parent"
        names={names.filter(([name]) => name !== node.name && !node.parents.includes(name))}
        choose={(parent) => update({ parents: [...node.parents, parent] })}
      />
    </Section>
  );
}

function NodeSheet({ node }: { node: Subject }) {
  const bridge = useBridge();
  const update = useUpdate([node.name]);
  return (
    <>
      <div className="ac-heading" data-role={node.role}>
        <i className="ac-role" />
        <Field
          aria-label="Name"
          title={node.name}
          value={node.name}
          commit={(to) => bridge.call("rename", { name: node.name, to })}
        />
        <Choice
          label="Role"
          value={node.role}
          options={node.roles}
          choose={(role) => update({ role })}
        />
      </div>
      <Timing node={node} />
      <States node={node} />
      <Numbers node={node} />
      <ReadOnly value={false}>
        <Finding node={node} />
      </ReadOnly>
      <Parents node={node} />
      <Section title="About">
        <Row name="Label">
          <Field
            aria-label="Label"
            placeholder="shown instead of the name"
            value={node.label}
            commit={(label) => update({ label })}
          />
        </Row>
        <Row name="Group">
          <Field
            aria-label="Group"
            placeholder="subsystem > item"
            value={node.group.join(" > ")}
            commit={(text) => update({ group: groupFrom(text) })}
          />
        </Row>
        <Field
          multiline
          aria-label="Notes"
          placeholder="Notes"
          value={node.notes}
          commit={(notes) => update({ notes })}
        />
      </Section>
      <Figures node={node} />
    </>
  );
}

export function Inspector() {
  const node = useTrait<Subject | null>("subject");
  const overview = useTrait<Overview | null>("overview");
  return (
    <Tab className="ac-inspector">
      <ReadOnly value={useLocked()}>
        {node ? (
          <NodeSheet key={node.key} node={node} />
        ) : (
          overview && <Summary overview={overview} />
        )}
      </ReadOnly>
    </Tab>
  );
}
