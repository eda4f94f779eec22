// What each panel carries in place of the bundle, which is sent and saved only once.
import type { AnyModel, RenderProps } from "@anywidget/types";

type Bundle = { default: { render: (props: RenderProps) => () => void } };
type Carrier = AnyModel & { bundle?: Promise<Bundle> };

async function load(text: string): Promise<Bundle> {
  const url = URL.createObjectURL(new Blob([text], { type: "text/javascript" }));
  try {
    return await import(url);
  } finally {
    URL.revokeObjectURL(url);
  }
}

async function render(props: RenderProps) {
  const id = props.model.get("carrier").replace("IPY_MODEL_", "");
  const carrier: Carrier = await props.model.widget_manager.get_model(id);
  carrier.bundle ??= load(carrier.get("value"));
  return (await carrier.bundle).default.render(props);
}

export default { render };
