import { readFile } from "node:fs/promises";
import { build } from "esbuild";

// With any cascade layer on the page, Chromium restyles and lays out everything whenever
// JupyterLab touches a style sheet, as it does on each kernel message.
const withoutLayers = {
  name: "without-layers",
  setup(builder) {
    builder.onLoad({ filter: /@xyflow.*\.css$/ }, async ({ path }) => ({
      contents: (await readFile(path, "utf8")).replaceAll("@layer xyflow", "@media all"),
      loader: "css",
    }));
  },
};

await build({
  entryPoints: ["src/workbench.tsx", "src/loader.ts", "src/plot.ts"],
  outdir: "../anticip/ui/static",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  legalComments: "eof",
  plugins: [withoutLayers],
});
