// What ui/game.py sends. Only `Verdict` knows the hidden fault, and it comes when the game is over.
export type Kind = "test" | "inspect" | "repair";

export type Move = {
  kind: Kind;
  label: string;
  outcome: string;
  alarming: boolean;
  cost: number;
};

export type Test = {
  name: string;
  label: string;
  cost: number;
  reading: string | null;
  alarming: boolean;
  /** The places in `parts` of those that can affect it. */
  sees: number[];
};

export type Part = {
  name: string;
  label: string;
  age: number | null;
  inspect: number;
  repair: number;
  status: "" | "cleared" | "faulty" | "repaired";
  odds: [value: number, text: string] | null;
};

export type Board = {
  title: string;
  seed: number;
  unit: string;
  symptoms: [label: string, finding: string][];
  tests: Test[];
  parts: Part[];
  moves: Move[];
  odds: boolean;
  footnote: string;
};

export type Verdict = {
  headline: string;
  flawless: boolean;
  culprit: string;
  remarks: string[];
  par: number;
  yours: Move[];
  coach: Move[];
  /** For each move that you chose: what it lost on average, and the coach's move if better. */
  reviews: [loss: number, better: string | null][];
  sums: [who: string, choices: number, luck: number, cost: number][];
};

export const money = (value: number) =>
  value.toLocaleString("en", { maximumSignificantDigits: Math.abs(value) < 1000 ? 3 : 21 });

export const total = (moves: Move[]) => moves.reduce((sum, move) => sum + move.cost, 0);
