import { useState } from "react";
import { useBridge, useTrait } from "./bridge";
import { Button, Copy, count, Section } from "./controls";
import { Tab } from "./frames";

type Remark = { kind: string; text: string; place: string; nodes: string[] };
export type ImportReport = { source: string; remarks: Remark[] };
const TITLES = {
  summary: "Summary",
  conflict: "Conflicts",
  suggestion: "Suggestions",
  assumed: "Assumed",
  "left out": "Left out",
};
const AT_FIRST = 6;

function Line({ remark, isLive }: { remark: Remark; isLive: boolean }) {
  const bridge = useBridge();
  const { kind, text, place, nodes: names } = remark;
  if (place.endsWith("In Python"))
    return (
      <div className="ac-code">
        <pre>{text}</pre>
        <Copy text={text} />
      </div>
    );
  return (
    <div className="ac-remark" data-kind={kind}>
      {place && <small>{place}: </small>}
      {text}
      {isLive && names.length > 0 && (
        <div className="ac-buttons">
          {kind === "suggestion" && names.length > 1 && (
            <Button
              className="ac-editing"
              title={`Merge into ${names[0]}`}
              onClick={() => bridge.call("merge", { names })}
            >
              Merge
            </Button>
          )}
          <Button className="ac-link" onClick={() => bridge.call("reveal", { names })}>
            Show {count(names.length, "node")}
          </Button>
        </div>
      )}
    </div>
  );
}

function Kind({ title, remarks, isLive }: { title: string; remarks: Remark[]; isLive: boolean }) {
  const [most, setMost] = useState(AT_FIRST);
  return (
    <Section title={title} aside={<small>{remarks.length}</small>}>
      {remarks.slice(0, most).map((remark, index) => (
        <Line key={index} remark={remark} isLive={isLive} />
      ))}
      {remarks.length > most && (
        <Button className="ac-link" onClick={() => setMost(most * 10)}>
          {(remarks.length - most).toLocaleString("en")} more
        </Button>
      )}
    </Section>
  );
}

/** A report's remarks by kind. It `isLive` if its nodes are on the canvas. */
export function Remarks({ report, isLive }: { report: ImportReport; isLive: boolean }) {
  return Object.entries(TITLES).map(([kind, title]) => {
    const remarks = report.remarks.filter((remark) => remark.kind === kind);
    return remarks.length > 0 && <Kind key={kind} {...{ title, remarks, isLive }} />;
  });
}

export function Report() {
  const report = useTrait<ImportReport | null>("report");
  if (!report) return <div className="ac-sheet">This model has no report.</div>;
  return (
    <Tab title="Report" tools={<small>{report.source}</small>}>
      <Remarks report={report} isLive />
    </Tab>
  );
}
