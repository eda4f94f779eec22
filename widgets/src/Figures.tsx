// A node's severity, ratings, costs and source row; see figures.py.
import { useState } from "react";
import { useBridge } from "./bridge";
import { Button, Field, Row, Section } from "./controls";
import type { Subject } from "./types";

const PARTS = [
  ["node", "Severity", ""],
  ["ratings", "Ratings", " rating"],
  ["costs", "Cost to", " cost"],
] as const;
const SHORT: Record<string, string> = { occurrence: "O", detection: "D", rpn: "RPN" };

function Source({ node }: { node: Subject }) {
  const bridge = useBridge();
  const [cells, setCells] = useState<[string, string][] | null>(null);
  const toggle = async () => {
    if (cells) return setCells(null);
    const reply = await bridge.call<[string, string][]>("source_row", { name: node.name });
    if (reply.ok) setCells(reply.result);
  };
  const button = node.figures.hasRow && (
    <Button className="ac-link" aria-expanded={!!cells} onClick={toggle}>
      {cells ? "Hide the row" : "Show the row"}
    </Button>
  );
  return (
    <Section title="Source" aside={button}>
      <small className="ac-remark">{node.source}</small>
      {cells && (
        <dl className="ac-pairs">
          {cells.flatMap(([title, text], index) => [
            <dt key={`t${index}`}>{title}</dt>,
            <dd key={`d${index}`}>{text}</dd>,
          ])}
        </dl>
      )}
    </Section>
  );
}

export function Figures({ node }: { node: Subject }) {
  const bridge = useBridge();
  const caption = (part: string, key: string) =>
    part === "ratings" && key === "severity" ? "S" : (SHORT[key] ?? key.replace("_", " "));
  return (
    <>
      <Section title="Risk and cost">
        {PARTS.filter(([part]) => node.figures[part].length).map(([part, title, suffix]) => (
          <Row key={part} name={title}>
            <div className="ac-figures">
              {node.figures[part].map(([key, value]) => (
                <div key={key} title={key + suffix}>
                  {part !== "node" && <small>{caption(part, key)}</small>}
                  <Field
                    aria-label={key + suffix}
                    value={value}
                    commit={(text) =>
                      bridge.call("set_figure", { name: node.name, part, key, text })
                    }
                  />
                </div>
              ))}
            </div>
          </Row>
        ))}
        {node.figures.ratings.some(([, text]) => text) && (
          <small>Ratings give the RPN. Editing one changes no probability.</small>
        )}
      </Section>
      {node.source && <Source node={node} />}
    </>
  );
}
