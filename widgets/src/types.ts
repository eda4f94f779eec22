// What Python sends; see scene.py, readings.py, canvas.py and inspector.py in anticip/ui.
export type Box = { x: number; y: number; width: number; height: number };
export type Named = [name: string, title: string];

export type Card = Box & {
  id: string;
  title: string;
  lines: string[];
  rows: number;
  role: string;
  tag: string;
  far_size: number;
  states: string[];
  healthy: number;
  placeholder: boolean;
  notes: string;
  group: string[];
  members: string[];
};
export type Frame = Box & { group: string[] };
export type Drawing = {
  cards: Card[];
  frames: Frame[];
  arcs: [string, string][];
  bends: number[];
  drives: [string, string][];
};
export type Scene = { drawing: Drawing; names: Named[]; fits: number; anchor: string[] };
export type Marks = { legend: [label: string, look: string][]; looks: Record<string, string> };
export type Selection = { names: string[]; revealed: number };

export type Bar = [
  key: string,
  label: string,
  value: number,
  prior: number,
  text: string,
  priorText: string,
  trend: number,
  mark: string,
];
export type Reading = { bars: Bar[]; finding?: string; conflict?: boolean };
export type Readings = Record<string, Reading>;

export type News = [stage: string, share: number] | null;
export type Status = {
  notice: { kind: "error" | "info"; text: string } | null;
  problem: string;
  conflict: string[];
  solving: boolean;
  news: News;
  stopped: boolean;
  approximate: string;
  findings: number;
  canUndo: boolean;
  canRedo: boolean;
  name: string;
  file: string;
  origin: string;
  suggestedFile: string;
  fileChanged: boolean;
  saveFailure: string;
  draft: { nodes: number; written: string } | null;
  earlier: [written: string, words: string][];
  repairs: number;
  focus: string;
  hasGroups: boolean;
  hasCollapsed: boolean;
};

export type Subject = {
  key: number;
  name: string;
  label: string;
  notes: string;
  role: string;
  roles: string[];
  states: string[];
  healthy: string;
  parents: string[];
  placeholder: boolean;
  group: string[];
  source: string;
  figures: Record<"node" | "ratings" | "costs", [key: string, text: string][]> & {
    hasRow: boolean;
  };
  kind: string;
  dynamics: string;
  gate: { kind: string; k: number; kinds: string[] } | null;
  order: string[] | null;
  finding: { kind: string; weights: number[] } | null;
};

export type GridPage = {
  heads: string[];
  columns: string[];
  choices: string[];
  sums: boolean;
  rows: { labels: string[]; cells: string[]; sum: string }[];
  start: number;
  size: number;
  total: number;
  drafts: number;
};

export type Overview = {
  name: string;
  notes: string;
  time_unit: string;
  time: number | null;
  monitored: [name: string, title: string, words: string][];
  elsewhen: number;
  singleFault: boolean;
  nodes: number;
  arcs: number;
  selected: Named[];
  roles: string[];
  findings: [name: string, title: string, words: string, conflict: boolean][];
  chance: string;
  suspects: Bar[];
  movers: Bar[];
  placeholders: string[];
};
