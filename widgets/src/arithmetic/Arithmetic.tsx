// The sheet that shows the arithmetic circuit; see arithmetic.py.
import { Maximize } from "lucide-react";
import { type MouseEvent, useState } from "react";
import { classes, Tool } from "../controls";
import { Cover } from "../frames";
import { Slow } from "../Slow";
import { Elsewhen } from "../why/Why";

type Drawing = { svg: string; whole: boolean; elsewhen: number };

/** Light the lines of the part under the pointer. */
function trace({ currentTarget, target }: MouseEvent) {
  const part = (target as Element).closest("[data-part]")?.getAttribute("data-part") ?? "";
  for (const line of currentTarget.querySelectorAll("[data-ends]"))
    line.classList.toggle("ac-lit", line.matches(`[data-ends~="${part}"]`));
}

export function Arithmetic() {
  const [fits, setFits] = useState(true);
  const tools = (
    <Tool icon={Maximize} label={fits ? "Full size" : "Fit"} onClick={() => setFits(!fits)}>
      <span>{fits ? "Full size" : "Fit"}</span>
    </Tool>
  );
  return (
    <Cover title="Circuit" tools={tools}>
      <Slow<Drawing>>
        {({ svg, whole, elsewhen }) => (
          <>
            {!whole && <small>Only the selection, the findings and their ancestors.</small>}
            <Elsewhen events={elsewhen} />
            <figure
              className={classes("ac-circuit", fits && "ac-fitted")}
              onPointerOver={trace}
              // diagram.py escapes all text.
              dangerouslySetInnerHTML={{ __html: svg }}
            />
          </>
        )}
      </Slow>
    </Cover>
  );
}
