// What Python sends; see matrix.py.
import type { Bar, Named } from "../types";

export type Grid = {
  name: string;
  faults: Named[];
  tests: Named[];
  links: [row: number, column: number, text: string][];
};
export type Readings = {
  bars: Bar[];
  results: [kind: string, words: string][];
  revealed: [count: number, name: string | null];
  canUndo: boolean;
  canRedo: boolean;
};
/** A fault or a test, with its place in the whole grid. */
export type Line = { name: string; title: string; index: number };
/** A place among the lines on show. Row -1 is the tests' names, and column -1 the faults'. */
export type Cursor = { row: number; column: number };
