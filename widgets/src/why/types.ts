// See reasons.py. A part that could not be worked out is a message.
export type Part<T> = T | string | null | undefined;

export type Parameter = {
  label: string;
  value: string;
  place: { name: string; given: Record<string, string> | string; state: string };
};

export type Impact = {
  belief: string;
  prior: string;
  rows: { label: string; size: number; text: string; hint: string }[];
  weaker: number;
  idle: number;
};

export type Conflict = {
  name: string;
  finding: string;
  impossible: boolean;
  expected: string;
  prior: string;
  others: string[];
};

export type Diagnoses = {
  rows: { faults: [name: string, label: string][]; value: number; text: string; ratio: string }[];
  exact: boolean;
  covered: string;
};

export type Tornado = {
  rows: (Parameter & { lowered: number; raised: number; hint: string })[];
  centre: number;
  span: [string, string];
};

export type Tuning = { rows: (Parameter & { new: string })[]; note: string };

export type Target = {
  title: string;
  role: string;
  states: [value: string, text: string][];
  state: string;
  chosen: boolean;
};

export type Reasons = {
  target?: Target;
  conflict: Part<Conflict>;
  impact: Part<Impact>;
  diagnoses: Part<Diagnoses>;
  tornado: Part<Tornado>;
  tuning?: Tuning;
  elsewhen: number;
};

export type Choices = { wanted: number | null; separation: boolean };
