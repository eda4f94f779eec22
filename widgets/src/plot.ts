// The entry point of `BokehView`, which shows one figure outside a workbench.
import type { RenderProps } from "@anywidget/types";
import { embed } from "./bokeh";

function render({ model, el }: RenderProps) {
  const holder = el.appendChild(document.createElement("div"));
  holder.className = "anticip-plot tex2jax_ignore mathjax_ignore";
  holder.style.cssText = "width: 100%; color: var(--jp-ui-font-color1, #1f2933)";
  const shown = embed(model, holder, model.get("item"));
  shown.catch((error) => {
    holder.textContent = `This figure cannot be drawn here (${error}). Use bokeh.io.show for it.`;
  });
  return () => void shown.then((figure) => figure.close());
}

export default { render };
