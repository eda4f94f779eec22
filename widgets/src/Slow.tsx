// The answer of a `SlowPanel`; see slow.py.
import type { ReactNode } from "react";
import { usePicked, useTrait } from "./bridge";
import { Progress, Stopped } from "./Progress";
import type { News } from "./types";

type State = { busy: boolean; stopped: boolean; news: News; error: string };

function Waiting() {
  const { busy, stopped, news } = useTrait<State>("progress");
  return (
    <div className="ac-slow-progress">
      {stopped ? <Stopped /> : busy && <Progress label="Working" news={news} />}
    </div>
  );
}

/** Shows the `result`, faded while a newer one is slow to come, or else what went wrong. */
export function Slow<T>({ children }: { children: (result: T) => ReactNode }) {
  const result = useTrait<T | null>("result");
  const busy = usePicked("progress", (state: State) => state.busy);
  const error = usePicked("progress", (state: State) => state.error);
  return (
    <>
      <Waiting />
      <div className="ac-slow" aria-busy={busy}>
        {error && <p className="ac-failure">{error}</p>}
        {!error && result !== null && children(result)}
      </div>
    </>
  );
}
