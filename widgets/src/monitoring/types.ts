// What Python's `Monitors` sends.
import type { Named } from "../types";

export type Check = { words: string; error: string; span: [start: number, end: number] | null };
export type Formula = Check & {
  name: string;
  label: string;
  text: string;
  isBinding: boolean;
  feeds: Named[];
};
export type Completion = [label: string, insert: string, kind: string, detail: string];
export type Language = {
  completions: Completion[];
  templates: [pattern: string, formula: string, purpose: string][];
  states: Named[];
};
export type Source = {
  title: string;
  samples: number;
  columns: string[];
  time: string;
  run: string;
  isLive: boolean;
  isFollowing: boolean;
  problem: string;
  question: [keyword: string, choices: unknown[]] | null;
  leavesOut: boolean;
};
export type Reason = {
  text: string;
  value: string;
  time: number;
  place: string;
  note: string;
  decides: boolean;
  because: Reason[];
};
export type State = {
  chosen: string;
  source: Source | null;
  problem: string;
  hasReason: boolean;
  isExplaining: boolean;
  why: Reason | null;
};
export type Verdicts = Record<string, string>;
