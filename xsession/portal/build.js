// Bundles src/ into static/portal/dist/, with the licences of the packages that end up in it.
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const outdir = here("static/portal/dist");
const shared = { outdir, bundle: true, minify: true, target: ["chrome123", "firefox125", "safari17.5"] };

await rm(outdir, { recursive: true, force: true });
// A classic script, so that it runs before the first paint.
await build({ ...shared, entryPoints: [here("src/first-paint.ts")] });
const { metafile } = await build({
  ...shared,
  entryPoints: {
    app: here("src/app.tsx"),
    portal: here("src/styles/portal.css"),
    diagrams: here("src/markdown/diagram-frame.ts"),
    maths: here("src/styles/maths.css"),
    admin: here("src/styles/admin/admin.css"),
  },
  format: "esm",
  splitting: true,
  loader: { ".woff2": "file", ".woff": "empty", ".ttf": "empty" },
  assetNames: "fonts/[name]-[hash]",
  chunkNames: "chunks/[name]-[hash]",
  metafile: true,
});

const folders = Object.keys(metafile.inputs).flatMap(
  (path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
);
let licences = "";
for (const folder of new Set(folders.sort())) {
  for (const file of (await readdir(folder)).filter((name) => /^licen[cs]e/i.test(name))) {
    const text = await readFile(`${folder}/${file}`, "utf8");
    licences += `== ${folder.split("node_modules/").at(-1)} ==\n\n${text}\n\n`;
  }
}
await writeFile(`${outdir}/licences.txt`, licences);
