// The faults by probability times severity; see risk.py.
import { useBridge, useTrait } from "./bridge";
import { classes, count, short } from "./controls";
import { Tab } from "./frames";
import type { Bar } from "./types";

type Figure = number | null;
type Row = [bar: Bar, severity: Figure, risk: Figure, rpn: Figure, ratio: string];
type Table = {
  order: string;
  causes: boolean;
  rows: Row[];
  total: number;
  placeholders?: string[];
  findings?: number;
  approximate?: string;
};
const COLUMNS = [
  ["probability", "P", "Probability of the fault, given the findings"],
  ["ratio", "Rise", "How many times likelier the findings make it"],
  ["severity", "Sev.", "Severity"],
  ["risk", "Risk", "Probability times severity"],
  ["rpn", "RPN", "Risk priority number, which ignores the findings"],
];

function Ranking({ table }: { table: Table }) {
  const bridge = useBridge();
  const { order, causes, rows } = table;
  const highest = Math.max(...rows.map(([, , risk]) => risk ?? 0)) || 1;
  return (
    <>
      <div className="ac-heading">
        Risk
        <label>
          <input
            type="checkbox"
            checked={causes}
            onChange={() => bridge.call("rank", { order, causes: !causes })}
          />
          causes
        </label>
      </div>
      <small>
        Probability × severity,{" "}
        {table.findings ? `given ${count(table.findings, "finding")}.` : "before any finding."}
        {table.approximate && ` ≈ ${table.approximate}.`}
        {table.total > rows.length && ` The first ${rows.length} of ${table.total}.`}
        {!!table.placeholders?.length && " Dashed: placeholder numbers."}
      </small>
      <div className="ac-risk-head">
        {COLUMNS.map(([key, title, meaning]) => (
          <button
            key={key}
            type="button"
            title={`${meaning}. Click to sort.`}
            aria-pressed={key === order}
            onClick={() => bridge.call("rank", { order: key, causes })}
          >
            {title}
          </button>
        ))}
      </div>
      {!rows.length && <small>There are no beliefs to rank by.</small>}
      {rows.map(([[name, label, , , text, before, trend], severity, risk, rpn, ratio]) => (
        <button
          key={name}
          type="button"
          className={classes("ac-risk", trend > 0 && "ac-up", trend < 0 && "ac-down")}
          data-placeholder={table.placeholders?.includes(name)}
          title={before ? `${label}: ${text}, from ${before}` : label}
          style={{ backgroundSize: `${(100 * (risk ?? 0)) / highest}% 100%` }}
          onClick={() => bridge.call("reveal", { name })}
        >
          <span>{label}</span>
          <span className="ac-figure">{text}</span>
          <span>{ratio}</span>
          <span>{short(severity)}</span>
          <b>{short(risk)}</b>
          <span>{short(rpn)}</span>
        </button>
      ))}
    </>
  );
}

export function Risk() {
  const table = useTrait<Table | null>("table");
  return (
    <Tab className="ac-risks">
      {table ? (
        <Ranking table={table} />
      ) : (
        <div className="ac-heading">
          <small>Working out the beliefs…</small>
        </div>
      )}
    </Tab>
  );
}
