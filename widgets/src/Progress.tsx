// How far slow work has come, with a way to stop it; see effort.py.
import { type Ref, useEffect, useState } from "react";
import { useBridge } from "./bridge";
import { Button } from "./controls";
import type { News } from "./types";

type Props = { label: string; news: News; ref?: Ref<HTMLElement> };
const QUIET = 500; // milliseconds; what is done sooner shows no progress

/** Mount it while the work goes on. `label` stands in for the stage until there is news. */
export function Progress({ label, news, ref }: Props) {
  const bridge = useBridge();
  const [isLate, setLate] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setLate(true), QUIET);
    return () => clearTimeout(timer);
  }, []);
  const [stage, share] = news?.[1] ? news : [label, undefined];
  return (
    isLate && (
      <span ref={ref} className="ac-progress">
        <span>{stage}…</span>
        <progress aria-label={stage} value={share} />
        <Button onClick={() => bridge.call("stop")}>Stop</Button>
      </span>
    )
  );
}

export function Stopped() {
  const bridge = useBridge();
  return (
    <span className="ac-progress">
      <span>Stopped</span>
      <Button onClick={() => bridge.call("resume")}>Go on</Button>
    </span>
  );
}
