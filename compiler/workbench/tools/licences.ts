// The site holds other people's libraries without their notices, which their licences want passed on.

import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";

interface Library {
  name: string;
  licence: string;
  folder: string;
}

function npmPackages(): Library[] {
  const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8")) as {
    packages: Record<string, { license: string; dev?: boolean; devOptional?: boolean }>;
  };
  return Object.entries(packages)
    .filter(([folder, { dev, devOptional }]) => folder && !dev && !devOptional)
    .map(([folder, { license }]) => ({ name: folder.replace(/.*node_modules\//, ""), licence: license, folder }));
}

function cargo(command: string): string {
  return execFileSync("cargo", [...command.split(" "), "--locked"], { encoding: "utf8", maxBuffer: Infinity });
}

/** `tree` knows which crates the module links, and `metadata` where they are. */
function crates(): Library[] {
  const target = "wasm32-unknown-unknown";
  const linked = new Set(cargo(`tree --target=${target} --edges=normal,no-proc-macro --prefix=none`).split("\n"));
  const { packages } = JSON.parse(cargo(`metadata --format-version=1 --filter-platform=${target}`)) as {
    packages: { name: string; version: string; license: string; manifest_path: string }[];
  };
  return packages
    .map((it) => ({ name: `${it.name} v${it.version}`, licence: it.license, folder: dirname(it.manifest_path) }))
    .filter(({ name }) => linked.has(name));
}

/** Each text comes once, after all the libraries that carry it. */
export function licences(): string {
  const carriers = new Map<string, string[]>();
  for (const { name, licence, folder } of [...npmPackages(), ...crates()]) {
    const texts = readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|copyright|notice)/i.test(entry.name))
      .map((entry) => readFileSync(join(folder, entry.name), "utf8").trim());
    for (const text of texts.length > 0 ? texts : ["The package holds no text of its licence."]) {
      carriers.set(text, [...(carriers.get(text) ?? []), `${name} (${licence})`]);
    }
  }
  return [
    readFileSync("../../LICENSE", "utf8"),
    "The Rust standard library (MIT OR Apache-2.0)\n\nCopyright (c) The Rust Project Contributors",
    ...[...carriers].map(([text, names]) => `${names.join("\n")}\n\n${text}`),
  ].join(`\n\n${"=".repeat(80)}\n`);
}
