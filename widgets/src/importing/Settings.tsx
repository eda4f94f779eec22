// The guesses and the rating scales, each of which can be corrected.
import { Choice, classes, Field, Row, Section } from "../controls";
import type { Option, Run, Scale, Trial } from "./types";

const KINDS: [string, string][] = [
  ["fmea", "an FMEA"],
  ["dmatrix", "a D-matrix"],
];
const MEANINGS: Record<string, string> = {
  occurrence: "Probability of the row",
  detection: "Probability that a symptom or a control shows it",
  severity: "Weight in the risk; more is worse",
};

function Options({ options, run }: { options: Option[]; run: Run }) {
  return options.map(({ keyword, label, type, hint, choices, value }) => {
    const enter = (text: string) => run("enter", { keyword, text });
    const labels = Object.keys(choices);
    return (
      <Row key={keyword} name={label}>
        {type === "choice" ? (
          <Choice
            label={label}
            value={value}
            options={value ? labels : [["", "choose…"], ...labels]}
            choose={enter}
          />
        ) : (
          <Field aria-label={label} placeholder={hint} value={value} commit={enter} />
        )}
      </Row>
    );
  });
}

function ScaleTable({ scale, run }: { scale: Scale; run: Run }) {
  const { rating, steps } = scale;
  const choice = (
    <Choice
      label={`Scale of ${rating}`}
      value={scale.name}
      options={scale.choices}
      choose={(text) => run("enter", { keyword: rating, text })}
    />
  );
  return (
    <Section title={rating} aside={choice}>
      <small className={classes(!scale.fits && "ac-doubt")}>
        {scale.fits && steps.length ? MEANINGS[rating] : `The sheet has ${scale.seen.join(", ")}.`}
        {!scale.fits && " Check the scale."}
      </small>
      <div className="ac-steps">
        {steps.map(([step, value, isUsed]) => (
          <div
            key={step}
            className={classes(!isUsed && "ac-unused")}
            title={isUsed ? step : `${step}: not in the sheet`}
          >
            <span>{step}</span>
            <Field
              aria-label={`${rating} ${step}`}
              placeholder="?"
              value={value}
              commit={(text) => run("rescale", { rating, step, text })}
            />
          </div>
        ))}
      </div>
    </Section>
  );
}

export function Settings({ trial, run }: { trial: Trial; run: Run }) {
  const { sheet } = trial;
  return (
    <>
      <Section title="Reading">
        {sheet && (
          <Row name="Read as">
            <Choice
              label="Read as"
              value={sheet.kind}
              options={KINDS}
              choose={(kind) => run("read_as", { kind })}
            />
          </Row>
        )}
        <Options options={trial.options} run={run} />
        {trial.more.length > 0 && (
          <details>
            <summary>More options</summary>
            <Options options={trial.more} run={run} />
          </details>
        )}
      </Section>
      {sheet?.scales.map((scale) => (
        <ScaleTable key={scale.rating} scale={scale} run={run} />
      ))}
    </>
  );
}
