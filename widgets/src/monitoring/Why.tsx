// Why a formula has its verdict at the cursor.
import { useBridge, useTrait } from "../bridge";
import { Button, classes, Section } from "../controls";
import type { Reason, State } from "./types";

export function Verdict({ said }: { said: string | undefined }) {
  return said ? (
    <b className="ac-said" data-value={said}>
      {said}
    </b>
  ) : null;
}

function Branch({ reason, above }: { reason: Reason; above: number }) {
  const bridge = useBridge();
  const { text, value, time, place, note, decides, because } = reason;
  return (
    <li>
      <div className={classes("ac-reason", decides && "ac-decides")}>
        <code>{text}</code>
        <Verdict said={value} />
        {(decides || note || time !== above) && (
          <small>
            {decides && "decides it "}
            {time !== above && (
              <Button className="ac-link" onClick={() => bridge.call("go_to", { time })}>
                at {place}
              </Button>
            )}{" "}
            {note}
          </small>
        )}
      </div>
      {because.length > 0 && (
        <ul>
          {because.map((each, index) => (
            <Branch key={index} reason={each} above={time} />
          ))}
        </ul>
      )}
    </li>
  );
}

export function Why() {
  const bridge = useBridge();
  const { why, hasReason, isExplaining } = useTrait<State>("state");
  if (!hasReason) return null;
  return (
    <Section
      title={why ? `Why, at ${why.place}` : "Why"}
      aside={
        <Button
          className="ac-link"
          onClick={() => bridge.call("explain", { wanted: !isExplaining })}
        >
          {isExplaining ? "Hide" : "Explain the verdict"}
        </Button>
      }
    >
      {why ? (
        <ul className="ac-why">
          <Branch reason={why} above={why.time} />
        </ul>
      ) : (
        isExplaining && <small>Working it out…</small>
      )}
    </Section>
  );
}
