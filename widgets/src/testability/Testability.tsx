// The sheet that reports what the tests detect and isolate; see testability.py.
import type { MouseEvent } from "react";
import { useBridge, useTrait } from "../bridge";
import { Button, Choice, type Downloaded, Section, saveReply } from "../controls";
import { Cover } from "../frames";
import { Slow } from "../Slow";

type Choices = {
  page: "report" | "tree";
  equal: boolean;
  given: boolean;
  confirm: boolean;
  effects: boolean;
  hasEffects: boolean;
};
type Row = {
  names: [label: string, node: string][];
  nodes: string[];
  figure: string;
  remark: string;
};
type Rows = [first: Row[], total: number];
type Summary = { figures: [name: string, figure: string][]; notes: string[] };
type Report = Summary & { shares: number[]; undetected: Rows; groups: Rows; redundant: Rows };
type Tree = Summary & { svg: string };

const SHARES = ["isolated", "ambiguous", "undetected"];
const EXPORTS: Record<Choices["page"], [suffix: string, text: string][]> = {
  report: [
    [".html", "Report (HTML)"],
    [".xlsx", "Faults (Excel)"],
    [".csv", "Faults (CSV)"],
  ],
  tree: [
    [".svg", "Picture (SVG)"],
    [".xlsx", "Procedure (Excel)"],
    [".csv", "Procedure (CSV)"],
    [".json", "Data (JSON)"],
    [".dot", "Graphviz (DOT)"],
  ],
};

function Figures({ figures }: Summary) {
  return (
    <div className="ac-coverage-figures">
      {figures.map(([name, figure]) => (
        <div key={name}>
          <b>{figure}</b>
          <small>{name}</small>
        </div>
      ))}
    </div>
  );
}

function Option({ name, children }: { name: "confirm" | "effects"; children: string }) {
  const bridge = useBridge();
  const choices = useTrait<Choices>("choices");
  if (name === "effects" && !choices.hasEffects && !choices.effects) return null;
  return (
    <label className="ac-check">
      <input
        type="checkbox"
        checked={choices[name]}
        onChange={() => bridge.call("choose", { [name]: !choices[name] })}
      />
      {children}
    </label>
  );
}

function List(props: { title: string; about: string; none: string; rows: Rows }) {
  const bridge = useBridge();
  const [rows, total] = props.rows;
  const link = (text: string, names: string[]) => (
    <Button
      key={text}
      className="ac-link"
      title={`Show ${text} on the canvas`}
      onClick={() => bridge.call("reveal", { names })}
    >
      {text}
    </Button>
  );
  return (
    <Section title={props.title} aside={<small>{total || ""}</small>}>
      <small>{total ? props.about : props.none}</small>
      {rows.map(({ names, nodes, figure, remark }) => (
        <div key={names[0]?.[0]} className="ac-coverage-row">
          <div>
            {names.map(([label, node]) => link(label, [node]))}
            {remark && <small title={remark}>{remark}</small>}
          </div>
          {nodes.length > 1 && link(`all ${nodes.length}`, nodes)}
          <span>{figure}</span>
        </div>
      ))}
      {total > rows.length && (
        <small>{`The first ${rows.length} of ${total}. The exported report has them all.`}</small>
      )}
    </Section>
  );
}

function ReportPage({ report }: { report: Report }) {
  return (
    <div className="ac-coverage">
      <Figures {...report} />
      <div className="ac-coverage-bar" aria-hidden>
        {SHARES.map((name, at) => (
          <i key={name} data-share={name} style={{ flexGrow: report.shares[at] }} />
        ))}
      </div>
      <small className="ac-coverage-key">
        {SHARES.map((name) => (
          <span key={name}>
            <i data-share={name} /> {name}
          </span>
        ))}
      </small>
      <small>{report.notes.join(" ")}</small>
      <Option name="effects">Count effects as tests</Option>
      <List
        title="Undetected faults"
        about="No test sees these."
        none="Every fault is seen by a test."
        rows={report.undetected}
      />
      <List
        title="Ambiguity groups"
        about="The same tests see all the faults of a group."
        none="No two detected faults look alike."
        rows={report.groups}
      />
      <List
        title="Redundant tests"
        about="Any one can go with no loss of coverage. Those marked can all go together."
        none="Every test is needed."
        rows={report.redundant}
      />
    </div>
  );
}

function TreePage({ tree }: { tree: Tree }) {
  const bridge = useBridge();
  const click = ({ target }: MouseEvent) => {
    const { node, step } =
      (target as Element).closest<SVGElement>("[data-node], [data-step]")?.dataset ?? {};
    if (node) bridge.call("reveal", { names: [node] });
    else if (step) bridge.call("unfold", { step: Number(step) });
  };
  return (
    <div className="ac-coverage ac-decision-tree">
      <Figures {...tree} />
      {/* biome-ignore lint/a11y: the report and the search reach the same nodes by keyboard */}
      <figure
        onClick={click}
        // tree_drawing.py escapes every name
        dangerouslySetInnerHTML={{ __html: tree.svg }}
      />
      <div className="ac-buttons">
        <Option name="confirm">Confirm failures</Option>
        <Option name="effects">Count effects as tests</Option>
      </div>
      <small>{tree.notes.join(" ")}</small>
    </div>
  );
}

function Tools({ choices }: { choices: Choices }) {
  const bridge = useBridge();
  const choose = (change: Partial<Choices>) => bridge.call("choose", change);
  const save = (suffix: string) => bridge.call<Downloaded>("export", { suffix }).then(saveReply);
  const { page, equal, given } = choices;
  return (
    <>
      <Button aria-pressed={page === "report"} onClick={() => choose({ page: "report" })}>
        Coverage
      </Button>
      <Button aria-pressed={page === "tree"} onClick={() => choose({ page: "tree" })}>
        Tree
      </Button>
      <Choice
        label="Weights of the faults"
        value={given && page === "tree" ? "given" : equal ? "equal" : ""}
        options={[
          ["", "As modelled"],
          ["equal", "All faults alike"],
          ...(page === "tree" ? [["given", "Given the findings"] as [string, string]] : []),
        ]}
        choose={(value) => choose({ equal: value === "equal", given: value === "given" })}
      />
      <Choice label="Export" value="" options={[["", "Export…"], ...EXPORTS[page]]} choose={save} />
    </>
  );
}

export function Testability() {
  const choices = useTrait<Choices | null>("choices");
  return (
    <Cover
      title="Testability"
      className="ac-testability"
      tools={choices && <Tools choices={choices} />}
    >
      <Slow<Report | Tree>>
        {(result) =>
          "svg" in result ? <TreePage tree={result} /> : <ReportPage report={result} />
        }
      </Slow>
    </Cover>
  );
}
