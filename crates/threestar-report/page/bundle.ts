// Builds bundle.js, which is committed so that the crates build without Node.js.

import { readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

const { outputFiles, metafile } = buildSync({
  entryPoints: ["src/main.ts"],
  bundle: true,
  format: "esm",
  minify: true,
  lineLimit: 500,
  target: "es2023",
  metafile: true,
  write: false,
});

const packages = new Set(
  Object.keys(metafile.inputs).flatMap((file) => file.match(/^node_modules\/([^/]+)/)?.[1] ?? []),
);
const licences = Map.groupBy([...packages].sort(), (name) =>
  readFileSync(`node_modules/${name}/LICENSE`, "utf8"),
);
const notices = [...licences].map(([text, names]) => `${names.join(", ")}\n\n${text}`);
const heading = "threestar's page, built from src/ by `npm run bundle`. It includes:";
const bundle = `/*! ${heading}\n\n${notices.join("\n")}*/\n${outputFiles[0].text}`;

if (!process.argv.includes("--check")) {
  writeFileSync("bundle.js", bundle);
} else if (readFileSync("bundle.js", "utf8") !== bundle) {
  console.error("bundle.js is out of date: run `npm run bundle`");
  process.exitCode = 1;
}
