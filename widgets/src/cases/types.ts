// What cases.py and cases_pages.py send.
export type Term = [node: string, state: string];
export type Cause = [term: Term, text: string];
export type End = string | Term;

export type Reason = {
  kind: "shared" | "related" | "differs" | "not observed";
  like: string | null;
  likeness: string;
  now: string | null;
  paths: { strength: string; steps: [kind: string, forward: boolean, reached: string][] }[];
  morePaths: number;
};
export type Finding = { node: string; text: string; relevance: string; reason: Reason | null };
export type Opened = { solution: string; notes: string; caveat: string; findings: Finding[] };
export type Case = {
  name: string;
  synthetic: boolean;
  similarity: number | null;
  confirmed: Cause[];
  opened?: Opened;
};
export type Suspect = {
  node: string;
  text: string;
  values: [fused: number, network: number];
  figures: [fused: string, network: string];
  ratio: string;
  networkRank: number;
};

export type SimilarPage = {
  page: "Similar";
  ranking: Suspect[];
  cases: Case[];
  causes: Cause[];
  exact: boolean;
  findings: number;
  elsewhen: number;
  repairs: { confirmed: Cause[]; solution: string };
};
export type AllPage = { page: "All"; cases: Case[]; causes: Cause[]; found: number };
export type RelationsPage = {
  page: "Relations";
  relations: {
    key: [End, End, kind: string];
    ends: [text: string, isConcept: boolean][];
    strength: string;
  }[];
  ends: string[];
  kinds: string[];
};
export type Page = SimilarPage | AllPage | RelationsPage;

export type State = {
  page: Page["page"];
  k: number;
  search: string;
  cases: number;
  relations: number;
  reading: string | null;
};
