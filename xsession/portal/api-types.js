// Reads the OpenAPI schema from standard input, and writes the portal's types of what the API answers.
// With --check it writes nothing, and fails if they are stale.
import { readFile, writeFile } from "node:fs/promises";
import { json } from "node:stream/consumers";
import { compile } from "json-schema-to-typescript";

const target = new URL("src/api/types.ts", import.meta.url);

// The schema calls a field optional if a request may leave it out. An answer has them all, except in these.
const SPARSE = new Set(["AnswerSource", "Error", "PathMessage"]);

/** Turns a node of OpenAPI 3.0 into JSON Schema. */
function convert({ nullable, description, title, ...node }) {
  for (const key of ["allOf", "oneOf"]) if (node[key]) node[key] = node[key].map(convert);
  if (node.items) node.items = convert(node.items);
  if (node.properties) {
    node.properties = Object.fromEntries(
      Object.entries(node.properties).map(([name, field]) => [name, convert(field)]),
    );
    node.additionalProperties ??= false;
  }
  return nullable ? { anyOf: [node, { type: "null" }] } : node;
}

const { components } = await json(process.stdin);
const schemas = {};
for (const [name, shape] of Object.entries(components.schemas)) {
  if (/Request$|^Paginated/.test(name)) continue;
  if (shape.properties && !SPARSE.has(name)) shape.required = Object.keys(shape.properties);
  schemas[name] = convert(shape);
}
const properties = Object.fromEntries(
  Object.keys(schemas).map((name) => [name, { $ref: `#/components/schemas/${name}` }]),
);
const types = await compile(
  { components: { schemas }, properties, required: Object.keys(schemas), additionalProperties: false },
  "Schemas",
  {
    bannerComment: "// Generated from the OpenAPI schema by `make api-types`. Do not edit.",
    maxItems: -1,
    style: { printWidth: 110 },
  },
);

if (!process.argv.includes("--check")) await writeFile(target, types);
else if (types !== (await readFile(target, "utf8"))) {
  console.error("The portal's API types are stale: run `make api-types`, and commit the result.");
  process.exitCode = 1;
}
