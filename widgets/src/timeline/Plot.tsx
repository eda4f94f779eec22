// One row of the timeline: a Bokeh figure, and its legend with the values at the cursor.
import { Pin, X } from "lucide-react";
import { type PointerEvent, useEffect, useRef, useState } from "react";
import { type Embedded, embed, type Sources } from "../bokeh";
import { useBridge, usePicked } from "../bridge";
import { Button, classes, Tool } from "../controls";
import { Thresholds } from "../monitoring/Thresholds";
import type { Legend, Span } from "./axis";

type Columns = Record<number, [Sources, Span | null]> | null;

function useFigure(id: number, [start, end]: Span) {
  const bridge = useBridge();
  const holder = useRef<HTMLDivElement>(null);
  const item = usePicked("figures", (all: Record<number, string> | null) => all?.[id]);
  const [drawn, setDrawn] = useState<{ item: string; figure: Embedded } | null>(null);
  // The figure of an earlier item is closed, and filling it would throw.
  const figure = drawn && drawn.item === item ? drawn.figure : null;
  const [failure, setFailure] = useState("");

  useEffect(() => {
    if (!item || !holder.current) return;
    const element = holder.current.appendChild(document.createElement("div"));
    const shown = embed(bridge.model, element, item);
    let isWanted = true;
    shown.then(
      (embedded) => isWanted && setDrawn({ item, figure: embedded }),
      (error) => setFailure(`The plot cannot be drawn (${error}). Reload the page.`),
    );
    return () => {
      isWanted = false;
      setDrawn(null);
      element.remove();
      shown.then((embedded) => embedded.close());
    };
  }, [bridge, item]);

  useEffect(() => figure?.frame("x", [start, end]), [figure, start, end]);

  // Outside React's render, so that new curves are painted in the frame in which they arrive.
  useEffect(() => {
    const fill = () => {
      const [sources, range] = bridge.get<Columns>("columns")?.[id] ?? [];
      if (!figure || !sources || bridge.get<string[]>("figures")[id] !== item) return;
      figure.fill(sources);
      if (range) figure.frame("y", range);
      holder.current?.setAttribute("data-filled", String(performance.now()));
    };
    fill();
    return bridge.subscribe("columns", fill);
  }, [bridge, figure, id, item]);

  return { holder, figure, failure };
}

type Props = {
  legend: Legend;
  window: Span;
  scrub: (press: PointerEvent, clicked: (time: number) => void) => void;
};

export function Plot({ legend, window, scrub }: Props) {
  const bridge = useBridge();
  const { id, title, height, keys, note, isStale } = legend;
  const { holder, figure, failure } = useFigure(id, window);
  const problem = failure || legend.problem;
  const press = (event: PointerEvent) => {
    const y = figure?.yAt(event.clientY - event.currentTarget.getBoundingClientRect().top);
    scrub(event, (time) => figure && bridge.call("click", { row: id, time, y }));
  };
  return (
    <section className="ac-track" aria-label={title} data-kind={legend.kind} style={{ height }}>
      <div className={classes("ac-plot", isStale && "ac-stale", problem && "ac-broken")}>
        <div ref={holder} role="img" aria-label={title} onPointerDownCapture={press} />
        {legend.caption && <small className="ac-side-label">{legend.caption}</small>}
        <Thresholds row={id} handles={legend.handles} />
        {note && !problem && <span className="ac-note">≈ {note}</span>}
        {problem && <p role="alert">{problem}</p>}
        {isStale && <small className="ac-busy">Updating…</small>}
      </div>
      <div className="ac-aside ac-legend">
        {keys.map(({ label, colour, value, node, action }, index) => (
          <div key={index} className="ac-key" data-value={value}>
            <i style={{ background: colour }} />
            {action.startsWith("open") ? (
              <Button
                title={label}
                aria-current={action === "opened"}
                onClick={() => bridge.call("toggle", { row: id, index })}
              >
                {label}
              </Button>
            ) : node ? (
              <Button title={label} onClick={() => bridge.call("reveal", { name: node })}>
                {label}
              </Button>
            ) : (
              <span title={label}>{label}</span>
            )}
            <b>{value}</b>
            {action && !action.startsWith("open") && (
              <Tool
                icon={action === "keep" ? Pin : X}
                label={`${action === "keep" ? "Keep plotting" : "Stop plotting"} ${label}`}
                onClick={() => bridge.call("toggle", { row: id, index })}
              />
            )}
          </div>
        ))}
      </div>
    </section>
  );
}
