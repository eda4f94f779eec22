// A player's moves, as the lines of a bill.
import { Activity, Search, Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { type Move, money, total } from "./types";

const KINDS = {
  test: [Activity, "Test"],
  inspect: [Search, "Inspect"],
  repair: [Wrench, "Repair"],
} as const;

type Props = { title: string; moves: Move[]; aside?: (index: number) => ReactNode };

export function Bill({ title, moves, aside }: Props) {
  return (
    <section className="ac-game-bill" aria-label={title}>
      <h4>{title}</h4>
      <ol aria-live="polite">
        {moves.map((move, index) => {
          const [Icon, verb] = KINDS[move.kind];
          return (
            <li key={index} data-kind={move.kind}>
              <Icon size={14} aria-hidden />
              <span>
                {verb} <b>{move.label}</b>
                <em data-alarming={move.alarming}>{move.outcome}</em>
                {aside?.(index)}
              </span>
              <span className="ac-game-price">{money(move.cost)}</span>
            </li>
          );
        })}
      </ol>
      {!moves.length && (
        <small>
          Every move costs. Find the faulty part, and repair it, for as little as you can.
        </small>
      )}
      <footer>
        Total <b className="ac-game-price">{money(total(moves))}</b>
      </footer>
    </section>
  );
}
