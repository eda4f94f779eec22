// The cases that are like the present findings, and what they do to the ranking.
import { useState } from "react";
import { useBridge } from "../bridge";
import { Button, Choice, classes, count, Row, Section } from "../controls";
import { Draft } from "../Draft";
import { CaseCard, Causes } from "./CaseCard";
import type { Cause, SimilarPage, State, Suspect } from "./types";

export function Similar({ page, state }: { page: SimilarPage; state: State }) {
  const bridge = useBridge();
  let empty = "No case shares a finding with this one, or has a related one.";
  if (page.findings === 0) empty = "Click states on the canvas to say what you see.";
  if (state.cases === 0) empty = "There are no cases yet. Keep this one, or import a table.";
  return (
    <>
      {page.ranking.length > 0 && (
        <Section title="Suspects" aside={!page.exact && <small>approximate</small>}>
          <div className="ac-fused ac-fused-head">
            <span />
            <small title="The network’s belief averaged with those of the cases">With cases</small>
            <small title="The network’s own belief, and its rank there">Network</small>
          </div>
          {page.ranking.map((each, index) => (
            <Ranked key={each.text} suspect={each} rank={index + 1} />
          ))}
          {page.repairs.solution && <small>As they were before the repairs.</small>}
          {page.elsewhen > 0 && (
            <small>Left out: {count(page.elsewhen, "other event")} of the timeline.</small>
          )}
        </Section>
      )}
      <Section
        title="Similar cases"
        aside={
          <Choice
            label="How many cases"
            value={`${state.k}`}
            options={[1, 3, 5, 10].map((k) => [`${k}`, `best ${k}`])}
            choose={(k) => bridge.call("choose", { k: Number(k) })}
          />
        }
      >
        {page.cases.map((each) => (
          <CaseCard key={each.name} shown={each} causes={page.causes} />
        ))}
        {page.cases.length === 0 && <small>{empty}</small>}
      </Section>
      <Keep {...page} />
    </>
  );
}

function Ranked({ suspect, rank }: { suspect: Suspect; rank: number }) {
  const bridge = useBridge();
  const { node, text, values, figures, ratio, networkRank } = suspect;
  const bar = (value: number) => ({ backgroundSize: `${100 * value}% 100%` });
  return (
    <button
      type="button"
      className="ac-fused"
      title={`${text}: ${ratio && `${ratio} its prior; `}ranked ${networkRank} by the network`}
      onClick={() => bridge.call("reveal", { name: node })}
    >
      <span>
        <span>{text}</span>
        <small>{ratio}</small>
      </span>
      <b className={classes(rank < networkRank && "ac-risen")} style={bar(values[0])}>
        {figures[0]}
      </b>
      <b style={bar(values[1])}>{figures[1]}</b>
    </button>
  );
}

function Keep({ causes, findings, repairs }: SimilarPage) {
  const bridge = useBridge();
  const [edits, setEdits] = useState<{ confirmed?: Cause[]; solution?: string; name?: string }>({});
  const { confirmed, ...texts } = { ...repairs, name: "", ...edits };
  const [isSending, setSending] = useState(false);
  const keep = async () => {
    setSending(true);
    const { ok } = await bridge.call("keep", { confirmed: confirmed.map(([t]) => t), ...texts });
    setSending(false);
    if (ok) setEdits({});
  };
  const text = (key: keyof typeof texts, label: string, placeholder: string) => (
    <Draft
      aria-label={label}
      placeholder={placeholder}
      value={texts[key]}
      change={(typed) => setEdits({ ...edits, [key]: typed })}
    />
  );
  return (
    <form
      className="ac-editing"
      onSubmit={(event) => {
        event.preventDefault();
        keep();
      }}
    >
      <Section title="Keep this case" aside={<small>{count(findings, "finding")}</small>}>
        <Causes
          label="Confirmed cause"
          causes={causes}
          chosen={confirmed}
          choose={(chosen) => setEdits({ ...edits, confirmed: chosen })}
        />
        <Row name="Solution">{text("solution", "What was done", "what was done")}</Row>
        <Row name="Name">{text("name", "Name of the new case", "optional")}</Row>
        <Button type="submit" className="ac-primary" disabled={findings === 0 || isSending}>
          Keep as a case
        </Button>
      </Section>
    </form>
  );
}
