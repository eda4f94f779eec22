// What was given, tested and repaired, with the running cost.
import { Fragment } from "react";
import { useBridge, useTrait } from "../bridge";
import { Button, classes, Section } from "../controls";
import { spelt } from "../timeline/axis";
import { money } from "./Tests";
import type { Steps } from "./types";

const DONE: Record<string, string> = { fix: "fixed", replace: "replaced" };

export function Log() {
  const bridge = useBridge();
  const { rows = [], unit } = useTrait<Steps | null>("steps") ?? {};
  if (!rows.length) return null;
  const hasTimes = rows[0]?.time !== rows.at(-1)?.time;
  const startOver = rows.some(({ action }) => action !== "given") && (
    <Button
      className="ac-link"
      title="Take back these tests and repairs"
      onClick={() => bridge.call("start_over")}
    >
      Start over
    </Button>
  );
  return (
    <Section title="Log" aside={startOver}>
      {rows.map(({ time, action, title, outcome, stale, cost, total }, index) => (
        <Fragment key={index}>
          {hasTimes && time !== rows[index - 1]?.time && (
            <small>
              At {unit} {spelt(time)}
            </small>
          )}
          <div className={classes("ac-step", stale && "ac-overtaken")} data-action={action}>
            <span title={`${title}: ${outcome ?? DONE[action]}`}>
              {title}: <b>{outcome ?? DONE[action]}</b>
            </span>
            {stale && (
              <small title="A repair has overtaken it. It still tells of the other parts.">
                stale
              </small>
            )}
            <small>{action === "given" ? "given" : `+${money(cost)}`}</small>
            <span>{action !== "given" && money(total)}</span>
          </div>
        </Fragment>
      ))}
    </Section>
  );
}
