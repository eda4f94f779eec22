// The top of a sheet. Each column says what it is read as, and a row's number makes it the header.
import { Choice, classes, count } from "../controls";
import type { Run, Sheet } from "./types";

const ROLES: Record<string, string> = {
  mode: "fault",
  cause: "cause",
  effect: "effect",
  symptom: "test",
  tests: "test",
  controls: "test",
};
const TITLES: Record<string, string> = {
  mode: "failure mode",
  tests: "test (marks)",
  rate: "failure rate",
  share: "mode share α",
  effect_probability: "effect probability β",
};
const titleOf = (field: string) =>
  TITLES[field] ?? field.replace("_", " ").replace(/rpn|mtbf|mttr/, (word) => word.toUpperCase());

export function SheetPreview({ sheet, run }: { sheet: Sheet; run: Run }) {
  const { header, letters, assigned, fields } = sheet;
  const options: [string, string][] = [
    ["", "not used"],
    ...fields.map((field): [string, string] => [field, titleOf(field)]),
  ];
  const isUnused = (column: number) => fields.length > 0 && !assigned[column];
  return (
    <div className="ac-preview" data-kind={sheet.kind}>
      <table>
        <thead>
          <tr>
            <th />
            {letters.map((letter, column) => (
              <th
                key={letter}
                className={classes(isUnused(column) && "ac-unused")}
                data-role={assigned[column] ? (ROLES[assigned[column]] ?? "other") : undefined}
              >
                <small>{letter}</small>
                {fields.length > 0 && (
                  <Choice
                    label={`Column ${letter}`}
                    value={assigned[column] ?? ""}
                    options={options}
                    choose={(field) => run("assign", { column, field })}
                  />
                )}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {sheet.rows.map(([number, cells]) => (
            <tr
              key={number}
              className={classes(
                number === header && "ac-header",
                number < (header ?? 0) && "ac-unused",
              )}
            >
              <th>
                <button
                  type="button"
                  tabIndex={-1}
                  title={`Make row ${number} the header`}
                  onClick={() => run("enter", { keyword: "header", text: String(number) })}
                >
                  {number}
                </button>
              </th>
              {cells.map((text, column) => (
                <td
                  key={letters[column]}
                  className={classes(isUnused(column) && "ac-unused")}
                  title={text}
                >
                  <div>{text}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {sheet.unshown > 0 && <small>and {count(sheet.unshown, "more column")}</small>}
    </div>
  );
}
