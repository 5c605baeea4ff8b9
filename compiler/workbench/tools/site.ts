// `site FOLDER` bundles the page, and packs the engines and the C library beside it.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type BuildOptions, buildSync } from "esbuild";
import { zipSync } from "fflate";
import * as engines from "../generated/engines.js";
import { licences } from "./licences";

function bundled(entry: string, options: BuildOptions = {}): Uint8Array {
  const { outputFiles } = buildSync({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    target: "es2023",
    loader: { ".c": "text", ".s": "text", ".ll": "text", ".toml": "text" },
    ...options,
    write: false,
  });
  return outputFiles[0]!.contents;
}

/** Compiled by the very module that will link it. */
function library(module: Uint8Array<ArrayBuffer>): Uint8Array {
  engines.initSync({ module });
  const objects = engines.compile_library().map((name) => [name, engines.library_object(name)!] as const);
  return zipSync(Object.fromEntries(objects), { level: 0, mtime: "2000-01-01T00:00" });
}

function packed(input: Uint8Array): Uint8Array {
  const words = ["run", "--quiet", "--locked", "--manifest-path=bindgen/Cargo.toml", "--example=xz"];
  return execFileSync("cargo", words, { input, maxBuffer: Infinity });
}

const folder = process.argv[2]!;
const module = readFileSync("generated/engines_bg.wasm");
const site: Record<string, Uint8Array> = {
  "main.js": bundled("page/main.tsx"),
  "worker.js": bundled("page/engines/worker.ts"),
  "style.css": bundled("page/styles/style.css", { target: "esnext" }),
  "icon.svg": readFileSync("page/icon.svg"),
  "engines.bin": packed(module),
  "library.bin": packed(library(module)),
  "index.html": readFileSync("page/index.html"),
};
const version = createHash("sha256")
  .update(Buffer.concat(Object.values(site)))
  .digest("hex");
const names = Object.keys(site).map((name) => (name === "index.html" ? "./" : name));
site["offline.js"] = bundled("page/offline.ts", {
  define: { SITE_FILES: JSON.stringify(names), SITE_VERSION: JSON.stringify(version) },
});
site["licences.txt"] = Buffer.from(licences());

// Nothing is written until all is made, and no file is ever seen half written.
mkdirSync(folder, { recursive: true });
for (const [name, contents] of Object.entries(site)) {
  writeFileSync(join(folder, `${name}.new`), contents);
  renameSync(join(folder, `${name}.new`), join(folder, name));
}
