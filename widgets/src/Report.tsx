import { useState } from "react";
import { useBridge, useTrait } from "./bridge";
import { Button, count, Section } from "./controls";

type Remark = { kind: string; text: string; place: string; nodes: string[] };
const KINDS = ["summary", "conflict", "left out", "suggestion", "assumed"];
const AT_FIRST = 20;

function Remarks({ kind, remarks }: { kind: string; remarks: Remark[] }) {
  const bridge = useBridge();
  const [most, setMost] = useState(AT_FIRST);
  return (
    <Section title={kind} aside={<small>{remarks.length}</small>}>
      {remarks.slice(0, most).map(({ text, place, nodes }, index) => (
        <div key={index} className="ac-remark">
          {place && <small>{place}: </small>}
          {text}{" "}
          {nodes.length > 0 && (
            <Button className="ac-link" onClick={() => bridge.call("reveal", { names: nodes })}>
              Show {count(nodes.length, "node")}
            </Button>
          )}
        </div>
      ))}
      {remarks.length > most && <Button onClick={() => setMost(most * 5)}>Show more</Button>}
    </Section>
  );
}

export function Report() {
  const report = useTrait<{ source: string; remarks: Remark[] } | null>("report");
  if (!report) return <div className="ac-sheet">This model has no report.</div>;
  return (
    <div className="ac-sheet">
      <div className="ac-heading">{report.source}</div>
      {KINDS.map((kind) => {
        const remarks = report.remarks.filter((remark) => remark.kind === kind);
        return remarks.length > 0 && <Remarks key={kind} kind={kind} remarks={remarks} />;
      })}
    </div>
  );
}
