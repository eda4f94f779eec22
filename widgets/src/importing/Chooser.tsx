// The wizard's first step: a file from the computer, or one beside the notebook.
import { FileSpreadsheet, Folder, Upload } from "lucide-react";
import { useRef, useState } from "react";
import { Button } from "../controls";
import type { Run, State } from "./types";

const KINDS = [
  ["FMEA or D-matrix", "xlsx, xls, ods, csv, tsv"],
  ["Fault tree", "Open-PSA xml"],
  ["Network", "xdsl, net, dne, bif, xmlbif, uai"],
];

export function Chooser({
  state,
  run,
  send,
}: {
  state: State;
  run: Run;
  send: (file: File) => void;
}) {
  const picker = useRef<HTMLInputElement>(null);
  const [path, setPath] = useState("");
  const { entries, unlisted, path: folder } = state.folder;
  return (
    <div className="ac-chooser">
      <div className="ac-dropzone">
        <Upload size={30} strokeWidth={1.4} aria-hidden />
        <b>Drop a file here</b>
        <Button className="ac-primary" onClick={() => picker.current?.click()}>
          Choose from your computer…
        </Button>
        <input
          ref={picker}
          hidden
          type="file"
          accept={state.suffixes.join()}
          onChange={({ target }) => {
            if (target.files?.[0]) send(target.files[0]);
            target.value = ""; // so that the same file can be chosen again
          }}
        />
        <dl className="ac-pairs">
          {KINDS.flatMap(([kind, formats]) => [
            <dt key={kind}>{kind}</dt>,
            <dd key={formats}>{formats}</dd>,
          ])}
        </dl>
      </div>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          run("browse", { path });
        }}
      >
        <b>Or open one on the server</b>
        <div className="ac-item">
          <input
            aria-label="Path on the server"
            placeholder="path of a file or a folder"
            spellCheck={false}
            value={path}
            onChange={(event) => setPath(event.target.value)}
          />
          <Button type="submit">Open</Button>
        </div>
        <small>{folder === "." ? "Beside the notebook" : folder}</small>
        <div className="ac-files">
          {entries.map(([name, path, isFile]) => (
            <button
              key={path}
              type="button"
              className="ac-tool"
              onClick={() => run("browse", { path })}
            >
              {isFile ? (
                <FileSpreadsheet size={14} aria-hidden />
              ) : (
                <Folder size={14} aria-hidden />
              )}
              <span>{name}</span>
            </button>
          ))}
          {unlisted > 0 && <small>and {unlisted} more; type the path</small>}
        </div>
      </form>
    </div>
  );
}
