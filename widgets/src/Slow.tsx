// The answer of a `SlowPanel`; see slow.py.
import type { ReactNode } from "react";
import { useTrait } from "./bridge";

type Progress = { busy: boolean; error: string } | null;

/** Shows the `result`, faded while a newer one is slow to come, or else what went wrong. */
export function Slow<T>({ children }: { children: (result: T) => ReactNode }) {
  const result = useTrait<T | null>("result");
  const { busy, error } = useTrait<Progress>("progress") ?? { busy: true, error: "" };
  return (
    <div className="ac-slow" aria-busy={busy}>
      {error && <p className="ac-failure">{error}</p>}
      {!error && (result === null ? busy && <small>Working…</small> : children(result))}
    </div>
  );
}
