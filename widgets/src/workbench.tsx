// The entry point. A Python `Panel` names its component in its `view` trait.
import type { RenderProps } from "@anywidget/types";
import type { ComponentType } from "react";
import { createRoot } from "react-dom/client";
import "@xyflow/react/dist/base.css";
import "./styles/base.css";
import "./styles/canvas.css";
import "./styles/card.css";
import "./styles/inspector.css";
import { Bridge, BridgeContext } from "./bridge";
import { Canvas } from "./canvas/Canvas";
import { Inspector } from "./inspector/Inspector";
import { Report } from "./Report";

const views: Record<string, ComponentType> = {
  canvas: Canvas,
  inspector: Inspector,
  report: Report,
};

function render({ model, el }: RenderProps) {
  const View = views[model.get("view")];
  if (!View) throw new Error(`anticip has no view ${model.get("view")}. Build the front end.`);
  // Without these, typing "d d" here deletes the notebook's cell.
  el.tabIndex = -1;
  el.dataset.lmSuppressShortcuts = "true";
  el.classList.add("anticip", "tex2jax_ignore", "mathjax_ignore");
  const bridge = new Bridge(model);
  const root = createRoot(el);
  root.render(
    <BridgeContext value={bridge}>
      <View />
    </BridgeContext>,
  );
  return () => {
    root.unmount();
    bridge.close();
  };
}

export default { render };
