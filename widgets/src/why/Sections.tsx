// The sections of the Why panel.
import { TriangleAlert } from "lucide-react";
import { useEffect, useRef } from "react";
import { useBridge } from "../bridge";
import { Button, count, Field, Section } from "../controls";
import type { Conflict, Diagnoses, Impact, Tornado, Tuning } from "./types";

/** A bar between two places along its track, each from 0 to 1. */
function Span({ from, to, up }: { from: number; to: number; up: boolean }) {
  const style = { left: `${100 * Math.min(from, to)}%`, width: `${100 * Math.abs(to - from)}%` };
  return <i className={up ? "ac-why-up" : "ac-why-down"} style={style} />;
}

export function Warning({ found }: { found: Conflict }) {
  const bridge = useBridge();
  return (
    <div className="ac-why-warning" role="status">
      <TriangleAlert size={14} aria-hidden />
      <div>
        Check{" "}
        <Button className="ac-link" onClick={() => bridge.call("show_node", { name: found.name })}>
          {found.finding}
        </Button>
        .{" "}
        {found.impossible
          ? "The other findings rule it out."
          : `The other findings give it ${found.expected}, against ${found.prior} without them.`}
        {found.others.length > 0 && <small>Or else {found.others.join("; ")}.</small>}
      </div>
    </div>
  );
}

export function Findings({ found: { rows, weaker, idle } }: { found: Impact }) {
  const rest = [
    weaker > 0 && `${count(weaker, "weaker finding")} not shown.`,
    idle > 0 && `${count(idle, "finding")} with no effect, given the rest.`,
    !rows.length && !idle && "None yet. Click a state on the canvas.",
  ];
  return (
    <Section title="Findings" aside={rows.length > 0 && <small>effect on the odds</small>}>
      {rows.map(({ label, size, text, hint }) => (
        <div key={label} className="ac-why-finding" title={`${label}\n${hint}`}>
          <span>{label}</span>
          <div className="ac-why-track">
            <Span from={0.5} to={0.5 + size / 2} up={size > 0} />
            <hr style={{ left: "50%" }} />
          </div>
          <b>{text}</b>
        </div>
      ))}
      {rest.some(Boolean) && <small>{rest.filter(Boolean).join(" ")}</small>}
    </Section>
  );
}

export function Combinations({ found }: { found: Diagnoses }) {
  const bridge = useBridge();
  return (
    <Section title="Combinations of faults" aside={<small>{found.covered} in all</small>}>
      {found.rows.map(({ faults, value, text, ratio }) => (
        <div
          key={faults.join()}
          className="ac-why-combination"
          style={{ backgroundSize: `${100 * value}% 100%` }}
        >
          <div>
            {faults.length === 0 && "no fault"}
            {faults.map(([name, label]) => (
              <button key={name} type="button" onClick={() => bridge.call("show_node", { name })}>
                {label}
              </button>
            ))}
          </div>
          <small title="Against its probability before the findings">{ratio}</small>
          <b>{text}</b>
        </div>
      ))}
      {!found.exact && <small>The search gave up, and may have missed a likelier one.</small>}
    </Section>
  );
}

export function Swings({ found: { rows, centre, span } }: { found: Tornado }) {
  const bridge = useBridge();
  const key = (
    <small className="ac-why-key">
      odds <i className="ac-why-down" /> halved <i className="ac-why-up" /> doubled
    </small>
  );
  if (!rows.length)
    return (
      <Section title="Sensitivity">
        <small>No number moves this belief.</small>
      </Section>
    );
  return (
    <Section title="Sensitivity" aside={key}>
      {rows.map(({ label, value, place, lowered, raised, hint }) => (
        <button
          key={JSON.stringify(place)}
          type="button"
          className="ac-why-swing"
          title={`${label}\n${hint}\nClick to edit it.`}
          onClick={() => bridge.call("show_parameter", place)}
        >
          <span>{label}</span>
          <small>{value}</small>
          <div className="ac-why-track">
            <Span from={centre} to={lowered} up={false} />
            <Span from={centre} to={raised} up />
            <hr style={{ left: `${100 * centre}%` }} />
          </div>
        </button>
      ))}
      <small className="ac-why-axis">
        <span>{span[0]}</span>
        <span>{span[1]}</span>
      </small>
    </Section>
  );
}

export function Changes({ found, wanted }: { found?: Tuning; wanted: number | null }) {
  const bridge = useBridge();
  const own = useRef<HTMLSpanElement>(null);
  // The answer comes under the field, which is often at the panel's lower edge.
  useEffect(() => {
    if (found && own.current?.contains(document.activeElement))
      own.current.closest("section")?.scrollIntoView({ block: "nearest" });
  }, [found]);
  const field = (
    <span ref={own} className="ac-why-wanted">
      <Field
        aria-label="Wanted belief, in per cent"
        inputMode="decimal"
        value={wanted === null ? "" : String(+(100 * wanted).toPrecision(10))}
        commit={(text) => bridge.call("bring_to", { text })}
      />
      %
    </span>
  );
  return (
    <Section title="Bring it to" aside={field}>
      {found?.rows.map((row, rank) => (
        <div key={JSON.stringify(row.place)} className="ac-why-change">
          <span title={row.label}>{row.label}</span>
          <small>
            {row.value} → <b>{row.new}</b>
          </small>
          <Button className="ac-editing" onClick={() => bridge.call("apply", { rank })}>
            Apply
          </Button>
        </div>
      ))}
      {!found?.rows.length && (
        <small>{found?.note ?? "Type a belief, to see what would give it."}</small>
      )}
    </Section>
  );
}
