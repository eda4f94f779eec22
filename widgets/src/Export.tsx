// The model as files for other tools; see exporting.py.
import { Download } from "lucide-react";
import { useState } from "react";
import { useBridge, useTrait } from "./bridge";
import { Draft } from "./cases/Draft";
import { Button, type Downloaded, Row, Section, saveReply } from "./controls";
import { Tab } from "./frames";

const FORMATS: Record<string, [suffix: string, name: string][]> = {
  "The whole model": [
    [".anticip.json", "anticip"],
    [".py", "Python"],
  ],
  "For other tools": [
    [".xdsl", "GeNIe"],
    [".net", "Hugin, SamIam"],
    [".bif", "BIF"],
    [".xmlbif", "XMLBIF"],
  ],
  Picture: [[".svg", "The canvas"]],
  Embedded: [[".zip", "C99, with a self-test"]],
};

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
  const state = useTrait<{ isEmpty: boolean; hasMonitors: boolean } | null>("state");
  const [period, setPeriod] = useState("");
  const [last, setLast] = useState({ suffix: "", notes: "" });
  const save = async (suffix: string) => {
    setLast({ suffix, notes: "Writing…" });
    const reply = await bridge.call<Downloaded>("export", { suffix, period });
    setLast({ suffix, notes: saveReply(reply) });
  };
  return (
    <Tab title="Export" className="ac-exports">
      {Object.entries(FORMATS).map(([title, formats]) => (
        <Section key={title} title={title}>
          {formats.map(([suffix, name]) => (
            <div key={suffix}>
              <Button aria-label={name} disabled={state?.isEmpty} onClick={() => save(suffix)}>
                <Download size={13} aria-hidden />
                <span>{name}</span>
                <small>{suffix}</small>
              </Button>
              {last.suffix === suffix && last.notes && <Notes text={last.notes} />}
            </div>
          ))}
          {title === "Embedded" && state?.hasMonitors && (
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
        </Section>
      ))}
    </Tab>
  );
}
