// The panel of past cases; see cases.py.
import { Upload } from "lucide-react";
import { useRef, useState } from "react";
import { useBridge, useTrait } from "../bridge";
import { Button, count, Field, Section, Tool } from "../controls";
import { Tab } from "../frames";
import { Slow } from "../Slow";
import { upload } from "../upload";
import { CaseCard } from "./CaseCard";
import { Relations } from "./Relations";
import { Similar } from "./Similar";
import type { AllPage, Page, State } from "./types";

export function Cases() {
  const bridge = useBridge();
  const state = useTrait<State>("state");
  const counts = { Similar: 0, All: state.cases, Relations: state.relations };
  return (
    <Tab title="Cases" className="ac-cases" tools={<Import reading={state.reading} />}>
      <div className="ac-case-pages">
        {Object.entries(counts).map(([page, n]) => (
          <Button
            key={page}
            aria-label={page}
            aria-pressed={page === state.page}
            onClick={() => bridge.call("choose", { page, opened: null })}
          >
            {page} {n > 0 && <small>{n.toLocaleString("en")}</small>}
          </Button>
        ))}
      </div>
      <Slow<Page>>
        {(page) => {
          if (page.page === "Similar") return <Similar page={page} state={state} />;
          return page.page === "All" ? (
            <All page={page} state={state} />
          ) : (
            <Relations page={page} />
          );
        }}
      </Slow>
    </Tab>
  );
}

function Import({ reading }: { reading: string | null }) {
  const bridge = useBridge();
  const picker = useRef<HTMLInputElement>(null);
  const [progress, setProgress] = useState("");
  const send = async (file: File) => {
    try {
      const ticket = await upload(bridge, file, (share) =>
        setProgress(`${Math.round(100 * share)}%`),
      );
      if (ticket) await bridge.call("import_upload", { ticket });
      setProgress("");
    } catch {
      setProgress("Cannot read it");
    }
  };
  return (
    <span className="ac-item ac-editing">
      <small role="status">{reading ? "Reading…" : progress}</small>
      <Tool
        icon={Upload}
        label="Import cases from a table"
        disabled={reading !== null}
        onClick={() => picker.current?.click()}
      >
        <span>Import</span>
      </Tool>
      <input
        ref={picker}
        hidden
        type="file"
        accept=".csv,.tsv,.txt,.xlsx,.xlsm,.xls,.ods,.arff"
        onChange={({ target }) => {
          if (target.files?.[0]) send(target.files[0]);
          target.value = ""; // so that the same file can be chosen again
        }}
      />
    </span>
  );
}

function All({ page, state }: { page: AllPage; state: State }) {
  const bridge = useBridge();
  const more = page.found - page.cases.length;
  return (
    <Section title={state.search ? `${count(page.found, "case")} found` : "Latest first"}>
      {state.cases === 0 ? (
        <small>
          Import a table with a row for each case, a column for each node that was observed, and
          columns “cause” and “solution”.
        </small>
      ) : (
        <Field
          aria-label="Search the cases"
          placeholder="Search names, findings and notes"
          value={state.search}
          commit={(search) => bridge.call("choose", { search })}
        />
      )}
      {page.cases.map((each) => (
        <CaseCard key={each.name} shown={each} causes={page.causes} />
      ))}
      {more > 0 && <small>and {more.toLocaleString("en")} more; search to find them</small>}
    </Section>
  );
}
