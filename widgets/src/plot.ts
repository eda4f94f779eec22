// The entry point of `BokehView`, which shows one figure outside a workbench.
import type { AnyModel, RenderProps } from "@anywidget/types";
import { type Embedded, embed } from "./bokeh";

const SETTLING = 400; // milliseconds for Bokeh to lay the figure out

/** In JupyterLab, send Python a picture to keep in the next output, and hide that output. */
function leaveStill(model: AnyModel, holder: HTMLElement, figure: Embedded) {
  let output: Element | null = null;
  let timer = 0;
  const photograph = async () => {
    if (!holder.clientWidth) return;
    const paper = getComputedStyle(holder).getPropertyValue("--jp-layout-color0");
    const png = await figure.png(paper || "#fff");
    if (!png) return;
    observer.disconnect();
    model.send({}, undefined, [await png.arrayBuffer()]);
  };
  // A cell that is out of view has no size yet.
  const observer = new ResizeObserver(() => {
    output = holder.closest(".jp-OutputArea-child");
    output?.setAttribute("data-anticip-plot", "");
    clearTimeout(timer);
    if (output) timer = setTimeout(photograph, SETTLING);
  });
  observer.observe(holder);
  return () => {
    observer.disconnect();
    clearTimeout(timer);
    output?.removeAttribute("data-anticip-plot");
  };
}

function render({ model, el }: RenderProps) {
  const holder = el.appendChild(document.createElement("div"));
  holder.className = "anticip-plot tex2jax_ignore mathjax_ignore";
  holder.style.cssText = "width: 100%; color: var(--jp-ui-font-color1, #1f2933)";
  const shown = embed(model, holder, model.get("item")).then((figure) => {
    const stop = leaveStill(model, holder, figure);
    return () => {
      stop();
      figure.close();
    };
  });
  shown.catch((error) => {
    holder.textContent = `This figure cannot be drawn here (${error}). Use bokeh.io.show for it.`;
  });
  return () => void shown.then((close) => close());
}

export default { render };
