// Bokeh figures in a widget. BokehJS comes from the kernel; see plots/embedding.py.
import type { AnyModel } from "@anywidget/types";

// biome-ignore lint/suspicious/noExplicitAny: the library arrives at run time, without its types
type Untyped = any;
export type Sources = Record<string, Record<string, unknown[]>>;

// On the page, since each widget has a copy of this module.
const page = globalThis as { anticipBokeh?: Record<string, Untyped>; Bokeh?: Untyped };

async function run(script: DataView<ArrayBuffer>, version: string) {
  const url = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  await new Promise((onload, onerror) =>
    document.head.append(
      Object.assign(document.createElement("script"), { src: url, onload, onerror }),
    ),
  );
  URL.revokeObjectURL(url);
  return page.Bokeh[version];
}

/** Each widget that finds the library missing asks for it, since another's kernel may be gone. */
function loadBokeh(model: AnyModel, version: string): Promise<Untyped> {
  page.anticipBokeh ??= {};
  const loaded = page.anticipBokeh;
  return (
    loaded[version] ??
    new Promise((resolve) => {
      const receive = (message: { bokeh?: string }, buffers: DataView[]) => {
        if (!message.bokeh) return;
        model.off("msg:custom", receive);
        loaded[version] ??= run(buffers[0] as DataView<ArrayBuffer>, version);
        resolve(loaded[version]);
      };
      model.on("msg:custom", receive);
      model.send({ bokeh: version });
    })
  );
}

function applyTheme(models: Untyped[], element: HTMLElement) {
  const color = getComputedStyle(element).color;
  if (!color) return; // the element is off the page
  const quiet = { check_eq: true };
  for (const each of models) {
    const has = (name: string) => name in each.properties;
    if (has("border_fill_color") && has("x_range"))
      each.setv({ background_fill_color: null, border_fill_color: null }, quiet);
    if (has("major_label_text_color"))
      each.setv({ major_label_text_color: color, major_label_text_alpha: 0.75 }, quiet);
    if (has("axis_label_text_color")) each.setv({ axis_label_text_color: color }, quiet);
    if (each.type === "Title") each.setv({ text_color: color }, quiet);
    if (each.type === "Legend") each.setv({ label_text_color: color }, quiet);
  }
}

const gapless = (value: unknown): unknown =>
  Array.isArray(value) ? value.map(gapless) : (value ?? Number.NaN);

/** Draw a serialised figure in an element. It follows the notebook's theme until `close`. */
export async function embed(model: AnyModel, element: HTMLElement, text: string) {
  const item = JSON.parse(text);
  const Bokeh = await loadBokeh(model, item.version);
  const doc = Bokeh.require("document").Document.from_json(item.doc);
  const theme = () => applyTheme([...doc.all_models], element);
  theme();
  const views = await Bokeh.require("embed/standalone").add_document_standalone(doc, element);
  const observer = new MutationObserver(() => requestAnimationFrame(theme));
  observer.observe(document.body, { attributeFilter: ["data-jp-theme-name"] });
  const [plot] = doc.roots();
  return {
    fill(sources: Sources) {
      for (const [name, columns] of Object.entries(sources)) {
        const data = Object.entries(columns).map(([key, column]) => [key, gapless(column)]);
        doc.get_model_by_name(name).setv({ data: Object.fromEntries(data) }, { check_eq: false });
      }
    },
    frame(axis: "x" | "y", [start, end]: [number, number]) {
      plot[`${axis}_range`].setv({ start, end });
    },
    /** The value on the y axis at some pixels from the top. */
    yAt: (pixels: number): number => views.get_one(plot).frame.y_scale.invert(pixels),
    /** The figure as it is now, on a background. Null if it has no size. */
    png(background: string): Promise<Blob | null> {
      const { canvas, ctx } = views.get_one(plot).export("png", false);
      ctx.globalCompositeOperation = "destination-over";
      ctx.fillStyle = background;
      ctx.fillRect(0, 0, canvas.width, canvas.height);
      return new Promise((resolve) => canvas.toBlob(resolve));
    },
    close() {
      observer.disconnect();
      views.clear();
      doc.clear();
    },
  };
}

export type Embedded = Awaited<ReturnType<typeof embed>>;
