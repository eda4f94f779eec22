// One case: a line, which opens to its explanation and its fields.
import { Check, ChevronRight, Dot, Link2, Minus, Trash2, X } from "lucide-react";
import { useBridge, useLocked } from "../bridge";
import { Choice, Field, Row, Tool } from "../controls";
import type { Case, Cause, Finding, Opened, Reason } from "./types";

const ICONS = { shared: Check, related: Link2, differs: X, "not observed": Minus };
const LOOKS = { shared: "green", related: "blue", differs: "orange", "not observed": undefined };

type Props = { shown: Case; causes: Cause[] };

export function CaseCard({ shown, causes }: Props) {
  const bridge = useBridge();
  const { name, similarity, confirmed, opened } = shown;
  return (
    <article className="ac-case" aria-label={name}>
      <button
        type="button"
        aria-expanded={Boolean(opened)}
        onClick={() => bridge.call("choose", { opened: opened ? null : name })}
      >
        <ChevronRight size={13} aria-hidden />
        <span>
          <b>{name}</b> {shown.synthetic && <i className="ac-case-mark">synthetic</i>}
        </span>
        {similarity !== null && <b title="Similarity">{Math.round(100 * similarity)}%</b>}
        <small>{confirmed.map(([, text]) => text).join(", ") || "no cause confirmed"}</small>
      </button>
      {opened && <Details shown={shown} opened={opened} causes={causes} />}
    </article>
  );
}

function Details({ shown, opened, causes }: Props & { opened: Opened }) {
  const bridge = useBridge();
  const isLocked = useLocked();
  const update = (changes: object) => bridge.call("update_case", { case: shown.name, ...changes });
  const prose = (key: "solution" | "notes", name: string) =>
    (opened[key] || !isLocked) && (
      <Row name={name}>
        <Field
          multiline
          aria-label={`${name} of the case`}
          readOnly={isLocked}
          value={opened[key]}
          commit={(text) => update({ [key]: text })}
        />
      </Row>
    );
  return (
    <div className="ac-case-body">
      <small className="ac-case-titles">
        <span>Its findings</span>
        <span>relevance</span>
      </small>
      {opened.findings.map((each) => (
        <Line key={each.node} name={shown.name} finding={each} />
      ))}
      {opened.caveat && <small className="ac-doubt">{opened.caveat}</small>}
      <hr />
      {prose("solution", "Solution")}
      {prose("notes", "Notes")}
      <div className="ac-editing ac-case-fields">
        <Causes
          label="Cause of the case"
          causes={causes}
          chosen={shown.confirmed}
          choose={(chosen) => update({ confirmed: chosen.map(([term]) => term) })}
        />
        <Row name="Name">
          <div className="ac-item">
            <Field
              aria-label="Name of the case"
              value={shown.name}
              commit={(name) => update({ name })}
            />
            <Tool
              icon={Trash2}
              label="Remove the case"
              onClick={() => bridge.call("remove_case", { case: shown.name })}
            />
          </div>
        </Row>
      </div>
    </div>
  );
}

function Line({ name, finding }: { name: string; finding: Finding }) {
  const bridge = useBridge();
  const { node, text, relevance, reason } = finding;
  const Icon = reason ? ICONS[reason.kind] : Dot;
  return (
    <div className="ac-case-finding" data-look={reason ? LOOKS[reason.kind] : undefined}>
      <Icon size={12} strokeWidth={2.6} aria-hidden />
      <span>
        {text} {reason && <small>{remark(reason)}</small>}
      </span>
      <Field
        aria-label={`Relevance of ${node}`}
        readOnly={useLocked()}
        value={relevance}
        commit={(typed) => bridge.call("weigh", { case: name, node, text: typed })}
      />
      {reason?.kind === "related" && (
        <div>
          <small>
            {reason.likeness} like <b>{reason.like}</b>
          </small>
          {reason.paths.map(({ strength, steps }) => (
            <small key={steps.join()} className="ac-case-path">
              <b>{strength}</b>
              <span>
                {steps.map(([kind, forward, reached]) => (
                  <span key={reached}>
                    <i>{forward ? `${kind} →` : `← ${kind}`}</i> {reached}{" "}
                  </span>
                ))}
              </span>
            </small>
          ))}
          {reason.morePaths > 0 && <small>and {reason.morePaths} weaker</small>}
        </div>
      )}
    </div>
  );
}

function remark({ kind, now, likeness }: Reason) {
  if (kind === "shared") return likeness === "100%" ? kind : `${likeness} shared`;
  return now === null ? kind : `now ${now}`;
}

type CausesProps = {
  label: string;
  causes: Cause[];
  chosen: Cause[];
  choose: (chosen: Cause[]) => void;
};

/** The confirmed causes, and a list from which to add one. */
export function Causes({ label, causes, chosen, choose }: CausesProps) {
  const free = causes.filter(([[node]]) => !chosen.some(([[other]]) => other === node));
  return (
    <Row name="Cause">
      <div className="ac-case-fields">
        {chosen.map((cause) => (
          <div key={cause[1]} className="ac-item">
            <span>{cause[1]}</span>
            <Tool
              icon={X}
              label={`Take out ${cause[1]}`}
              onClick={() => choose(chosen.filter((other) => other !== cause))}
            />
          </div>
        ))}
        {free.length > 0 && (
          <Choice
            label={label}
            value=""
            options={[
              ["", chosen.length ? "and also…" : "not confirmed"],
              ...free.map(([, text], index): [string, string] => [`${index}`, text]),
            ]}
            choose={(index) => choose([...chosen, ...free.filter((_, i) => `${i}` === index)])}
          />
        )}
      </div>
    </Row>
  );
}
