// What Python sends; see advice.py.
export type Named = { name: string; title: string };
export type Repair = "fix" | "replace";
export type Outcome = [state: string, chance: string, suspect: string | null, suspicion: string];
export type Test = Named & {
  cost: number;
  isAssumed: boolean;
  isInspection: boolean;
  bits: number | null;
  outcomes: Outcome[];
};
export type Next =
  | (Test & { kind: "sense"; isAgain: boolean })
  | (Named & { kind: Repair; cost: number; chance: string });
export type Fault = Named & {
  value: number;
  text: string;
  prior: string;
  ratio: string;
  isSought: boolean;
};
export type Plan = {
  action: Repair;
  rule: string;
  horizon: number;
  punish: number;
  unit: string;
  isExact: boolean;
  costs: Record<Repair, number>;
  left: number[];
  saving: number[];
  zones: [start: number, end: number, replaces: boolean][];
};
export type Part = Named & {
  costs: Record<"sense" | Repair, [cost: number, isAssumed: boolean]>;
  plan: Plan | null;
  lack: string;
};
export type Advice = {
  next: Next | null;
  isSolved: boolean;
  policy: string;
  policies: string[];
  faults: Fault[];
  moreFaults: number;
  part: Part | null;
  tests: Test[];
  moreTests: number;
  sought: string[];
  isExact: boolean;
  elsewhen: number;
  singleFault: boolean;
  canRepair: boolean;
};
export type Step = Named & {
  time: number;
  action: "given" | "sense" | Repair;
  outcome: string | null;
  stale: boolean;
  cost: number;
  total: number;
};
export type Steps = { rows: Step[]; unit: string; canUndo: boolean };
