import { useState } from "react";
import { useBridge } from "../bridge";
import { Button, Choice, Field, Row, Section } from "../controls";
import type { Subject } from "../types";

const KINDS: [string, string][] = [
  ["is", "Observed to be"],
  ["not", "Known not to be"],
  ["likelihood", "Likelihood"],
  ["do", "Forced to be (do)"],
];

export function Finding({ node: { name, states, finding } }: { node: Subject }) {
  const bridge = useBridge();
  const [wanted, setWanted] = useState("is");
  const kind = finding?.kind ?? wanted;
  const set = (kind: string, values: string[]) =>
    bridge.call("observe_node", { name, kind, values });
  const weights = states.map((_, index) => String(finding?.weights[index] ?? 1));
  const named = finding ? states.filter((_, i) => (weights[i] === "0") === (kind === "not")) : [];
  const toggle = (state: string) => {
    const others = kind === "not" ? named.filter((each) => each !== state) : [];
    set(kind, named.includes(state) ? others : [...others, state]);
  };
  const choose = (next: string) => {
    setWanted(next);
    const isPoint = (each: string) => each === "is" || each === "do";
    if (finding) set(next, isPoint(kind) && isPoint(next) ? named : []);
  };
  return (
    <Section
      title="Finding"
      aside={<Choice label="Kind of finding" value={kind} options={KINDS} choose={choose} />}
    >
      {kind === "likelihood" ? (
        <div className="ac-list">
          {states.map((state, index) => (
            <Row key={state} name={state}>
              <Field
                aria-label={`Likelihood of ${state}`}
                value={weights[index] ?? ""}
                onFocus={(event) => event.target.select()}
                commit={(text) => set(kind, weights.with(index, text))}
              />
            </Row>
          ))}
          {finding && <Button onClick={() => set(kind, [])}>Release</Button>}
        </div>
      ) : (
        <div className="ac-buttons">
          {states.map((state) => (
            <Button key={state} aria-pressed={named.includes(state)} onClick={() => toggle(state)}>
              {state}
            </Button>
          ))}
        </div>
      )}
    </Section>
  );
}
