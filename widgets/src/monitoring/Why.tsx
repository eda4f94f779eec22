// Why a formula has its verdict at the cursor.
import { useEffect, useRef } from "react";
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
            {decides && (note && time === above ? "decides it:" : "decides it ")}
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
  const own = useRef<HTMLDivElement>(null);
  const isShown = !!why;
  useEffect(() => {
    // Not scrollIntoView, which would move the notebook from under the pointer.
    const panel = own.current?.closest(".ac-monitors");
    if (!isShown || !panel || !own.current) return;
    const [inner, outer] = [own.current.getBoundingClientRect(), panel.getBoundingClientRect()];
    panel.scrollTop += Math.max(0, Math.min(inner.bottom - outer.bottom, inner.top - outer.top));
  }, [isShown]);
  if (!hasReason) return null;
  // The whole formula is just above, so it is repeated only if none of its parts is a condition.
  const hasParts = why?.because.some(({ value }) => /^(true|false|unknown)$/.test(value));
  return (
    <div ref={own}>
      <Section
        title={why ? `Why ${why.value} at ${why.place}` : "Why"}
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
          <>
            {hasParts && (why.decides || why.note) && (
              <small>
                {why.note
                  ? `${why.note[0]?.toUpperCase()}${why.note.slice(1)}.`
                  : "These parts decide it together."}
              </small>
            )}
            <ul className="ac-why">
              {(hasParts ? why.because : [why]).map((each, index) => (
                <Branch key={index} reason={each} above={why.time} />
              ))}
            </ul>
          </>
        ) : (
          isExplaining && <small>Working it out…</small>
        )}
      </Section>
    </div>
  );
}
