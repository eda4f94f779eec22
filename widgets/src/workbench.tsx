// The entry point. A Python `Panel` names its component in its `view` trait.
import type { RenderProps } from "@anywidget/types";
import type { ComponentType } from "react";
import { createRoot } from "react-dom/client";
import "@xyflow/react/dist/base.css";
import "./styles/base.css";
import "./styles/canvas.css";
import "./styles/card.css";
import "./styles/inspector.css";
import "./styles/timeline.css";
import "./styles/timing.css";
import "./styles/importing.css";
import "./styles/matrix.css";
import "./styles/risk.css";
import "./styles/monitoring.css";
import "./styles/desk.css";
import "./why/why.css";
import "./cases/cases.css";
import "./diagnosing/diagnosing.css";
import "./arithmetic/arithmetic.css";
import "./testability/testability.css";
import "./game/game.css";
import { Arithmetic } from "./arithmetic/Arithmetic";
import { Bridge, BridgeContext, useLocked } from "./bridge";
import { Check } from "./Check";
import { Canvas } from "./canvas/Canvas";
import { Cases } from "./cases/Cases";
import { isSave } from "./controls";
import { Diagnose } from "./diagnosing/Diagnose";
import { Export } from "./Export";
import { Game } from "./game/Game";
import { Wizard } from "./importing/Wizard";
import { Inspector } from "./inspector/Inspector";
import { Matrix } from "./matrix/Matrix";
import { Monitors } from "./monitoring/Monitors";
import { Rail } from "./Rail";
import { Report } from "./Report";
import { Risk } from "./Risk";
import { Testability } from "./testability/Testability";
import { Timeline } from "./timeline/Timeline";
import { Why } from "./why/Why";

const views: Record<string, ComponentType> = {
  canvas: Canvas,
  rail: Rail,
  check: Check,
  export: Export,
  why: Why,
  cases: Cases,
  diagnosing: Diagnose,
  arithmetic: Arithmetic,
  testability: Testability,
  game: Game,
  inspector: Inspector,
  matrix: Matrix,
  monitors: Monitors,
  report: Report,
  risk: Risk,
  wizard: Wizard,
  timeline: Timeline,
};

// Otherwise typing "d d" here deletes the notebook's cell. The attribute that JupyterLab offers,
// data-lm-suppress-shortcuts, is not enough: it has to be on whichever element has the focus.
function keepFromNotebook(event: KeyboardEvent) {
  // React Flow watches the modifier keys on the whole page.
  if (!isSave(event) && !["Shift", "Control", "Meta"].includes(event.key)) event.stopPropagation();
}

function Root({ View }: { View: ComponentType }) {
  return (
    <div className="ac-view" tabIndex={-1} data-locked={useLocked() || undefined}>
      <View />
    </div>
  );
}

function render({ model, el }: RenderProps) {
  const View = views[model.get("view")];
  if (!View) throw new Error(`anticip has no view ${model.get("view")}. Build the front end.`);
  el.addEventListener("keydown", keepFromNotebook);
  el.classList.add("anticip", "tex2jax_ignore", "mathjax_ignore");
  const bridge = new Bridge(model);
  const root = createRoot(el);
  root.render(
    <BridgeContext value={bridge}>
      <Root View={View} />
    </BridgeContext>,
  );
  return () => {
    root.unmount();
    bridge.close();
  };
}

export default { render };
