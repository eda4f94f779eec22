// What Python sends; see wizard.py and form.py in anticip/ui/importing.
import type { ImportReport } from "../Report";

export type State = {
  folder: {
    path: string;
    entries: [name: string, path: string, isFile: boolean][];
    unlisted: number;
  };
  suffixes: string[];
  error: string;
  present: number;
  hasDraft: boolean;
};
export type Option = {
  keyword: string;
  label: string;
  type: "choice" | "number" | "text";
  hint: string;
  choices: Record<string, unknown>;
  value: string;
};
export type Scale = {
  rating: string;
  name: string;
  choices: string[];
  fits: boolean;
  seen: string[];
  steps: [step: string, text: string, isUsed: boolean][];
};
export type Sheet = {
  kind: string;
  header: number | null;
  letters: string[];
  unshown: number;
  rows: [number: number, cells: string[]][];
  fields: string[];
  assigned: string[];
  scales: Scale[];
};
export type Outcome = {
  roles: [role: string, count: number][];
  arcs: number;
  placeholders: number;
  leftOut: number;
  shared: number;
};
export type Trial = {
  file: string;
  reader: string;
  options: Option[];
  more: Option[];
  sheet: Sheet | null;
  problem: { text: string; keyword: string; answers: string[]; isQuestion: boolean } | null;
  outcome: Outcome | null;
  report: ImportReport | null;
  picture: string;
  call: string;
};
/** Runs a command, and shows that the wizard is busy meanwhile. */
export type Run = (command: string, keywords?: object) => Promise<unknown>;
