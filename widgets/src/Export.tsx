// The model as files for other tools; see exporting.py.
import { Download } from "lucide-react";
import { useState } from "react";
import { useBridge, useTrait } from "./bridge";
import { Button, type Downloaded, Row, Section, saveReply } from "./controls";
import { Draft } from "./Draft";
import { Tab } from "./frames";

const TABLES = { beliefs: "Beliefs", log: "Tests and repairs", events: "The monitors’ events" };

type State = { isEmpty: boolean; hasMonitors: boolean; tables: (keyof typeof TABLES)[] };

const LONG = 300; // letters; what a format loses of a large model runs to a page
const bringIntoView = (note: Element | null) => void note?.scrollIntoView({ block: "nearest" });

function Notes({ text }: { text: string }) {
  return (
    <small role="status" ref={bringIntoView}>
      {text.length > LONG ? (
        <details>
          <summary>Saved, but not all of the model fits</summary>
          {text.replaceAll("; ", ";\n")}
        </details>
      ) : (
        text
      )}
    </small>
  );
}

export function Export() {
  const bridge = useBridge();
  const { isEmpty, hasMonitors, tables } = useTrait<State>("state");
  const [period, setPeriod] = useState("");
  const [last, setLast] = useState({ name: "", notes: "" });
  const offer = (name: string, suffix: string, what?: string) => {
    const save = async () => {
      setLast({ name, notes: "Writing…" });
      const reply = await (what
        ? bridge.call<Downloaded>("export_table", { what })
        : bridge.call<Downloaded>("export", { suffix, period }));
      setLast({ name, notes: saveReply(reply) });
    };
    return (
      <div key={name}>
        <Button aria-label={name} disabled={isEmpty} onClick={save}>
          <Download size={13} aria-hidden />
          <span>{name}</span>
          <small>{suffix}</small>
        </Button>
        {last.name === name && last.notes && <Notes text={last.notes} />}
      </div>
    );
  };
  return (
    <Tab title="Export" className="ac-exports">
      <Section title="The whole model">
        {offer("anticip", ".anticip.json")}
        {offer("Python", ".py")}
      </Section>
      <Section title="For other tools">
        {offer("GeNIe", ".xdsl")}
        {offer("Hugin, SamIam", ".net")}
        {offer("BIF", ".bif")}
        {offer("XMLBIF", ".xmlbif")}
      </Section>
      <Section title="Embedded">
        {hasMonitors && (
          <Row name="Period">
            <Draft
              aria-label="Time between samples"
              title="The monitors go along as C2PO, which counts samples"
              placeholder="between samples, such as 1s"
              value={period}
              change={setPeriod}
            />
          </Row>
        )}
        {offer("C99, with a self-test", ".zip")}
      </Section>
      <Section title="Results">
        {offer("The canvas", ".svg")}
        {tables.map((what) => offer(TABLES[what], ".csv", what))}
      </Section>
    </Tab>
  );
}
