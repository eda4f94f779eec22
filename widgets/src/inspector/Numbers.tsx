import { useBridge, useLocked, useTrait } from "../bridge";
import { Button, Choice, Field, Row, Section } from "../controls";
import type { GridPage, Subject } from "../types";
import { Grid } from "./Grid";
import { raised, useUpdate } from "./update";

const KINDS: [kind: string, text: string, needsTwoStates?: boolean][] = [
  ["table", "Table"],
  ["noisy_or", "Noisy-OR", true],
  ["noisy_max", "Noisy-MAX"],
  ["gate", "Logic gate", true],
  ["deterministic", "Deterministic"],
];
const HINTS: Record<string, string> = {
  noisy_or:
    "A strength is the chance that one cause alone sets this node off. The leak sets it off " +
    "with no cause, and a miss leaves it healthy despite one.",
  noisy_max: "Each row is what one cause brings about alone. The most severe outcome wins.",
  gate: "An input is true, and so is this node, when it is not in its healthy state.",
};

export function Numbers({ node }: { node: Subject }) {
  const bridge = useBridge();
  const update = useUpdate([node.name]);
  const isLocked = useLocked();
  const page = useTrait<GridPage | null>("grid");
  const { gate, order } = node;
  const kinds = KINDS.filter(([, , needsTwo]) => !needsTwo || node.states.length === 2);
  return (
    <Section
      title="Probabilities"
      aside={
        <Choice
          label="Kind of node"
          value={node.kind}
          options={kinds.map(([kind, text]) => [kind, text])}
          choose={(kind) => bridge.call("convert", { name: node.name, kind })}
        />
      }
    >
      {node.dynamics && (
        <small>
          {node.dynamics === "Lifetime"
            ? "Its lifetime gives the chance of health. The table only shares out the rest."
            : "This node changes with time. These numbers are for time 0."}
        </small>
      )}
      {gate && (
        <Row name="Gate">
          <Choice
            label="Gate"
            value={gate.kind}
            options={gate.kinds.map((kind) => [kind, kind.replaceAll("_", " ")])}
            choose={(kind) => update({ gate: kind, ...(kind === "k_of_n" && { k: gate.k }) })}
          />
          {gate.kind === "k_of_n" && (
            <Field
              aria-label="k"
              inputMode="numeric"
              value={String(gate.k)}
              commit={(text) => update({ k: Number(text) })}
            />
          )}
        </Row>
      )}
      {page && <Grid key={node.kind} name={node.name} page={page} />}
      {order && (
        <div className="ac-buttons">
          <small>Mildest first:</small>
          {order.map((state, index) => (
            <Button
              key={state}
              title={index ? "Make it milder" : undefined}
              disabled={index === 0 || isLocked}
              onClick={() => update({ order: raised(order, index) })}
            >
              {state}
            </Button>
          ))}
        </div>
      )}
      {node.placeholder && (
        <small className="ac-editing">
          These numbers are placeholders. Change one, or{" "}
          <Button className="ac-link" onClick={() => update({ placeholder: false })}>
            accept them
          </Button>
          .
        </small>
      )}
      {HINTS[node.kind] && <small>{HINTS[node.kind]}</small>}
    </Section>
  );
}
