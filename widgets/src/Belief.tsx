import { Heart } from "lucide-react";
import type { MouseEvent } from "react";
import { classes } from "./controls";
import type { Bar } from "./types";

const MARKS: Record<string, string> = { is: "✓", not: "✕", do: "do" };

type Props = {
  bar: Bar;
  healthy?: boolean;
  tabIndex?: number;
  onClick: (event: MouseEvent) => void;
};

/** One belief bar. The thin line is the prior; a change has an arrow as well as a colour. */
export function Belief({ bar, healthy, tabIndex, onClick }: Props) {
  const [key, label, value, prior, text, priorText, trend, mark] = bar;
  const before = priorText && priorText !== text ? `, from ${priorText}` : "";
  // Backgrounds, because changing them needs no layout.
  const line = trend ? `max(2px, ${prior * 100}%)` : 0;
  return (
    <button
      type="button"
      className={classes("ac-bar", trend > 0 && "ac-up", trend < 0 && "ac-down")}
      data-state={key}
      data-mark={mark}
      aria-pressed={mark in MARKS}
      tabIndex={tabIndex}
      title={`${label}${healthy ? " (healthy)" : ""}: ${text}${before}`}
      style={{ backgroundSize: `${line} 2px, ${value * 100}% 100%` }}
      onClick={onClick}
    >
      {mark && <b>{MARKS[mark] ?? mark}</b>}
      <span className="ac-state">{label}</span>
      {healthy && <Heart className="ac-healthy" size={9} aria-label="healthy" />}
      <span className="ac-figure">{text}</span>
    </button>
  );
}
