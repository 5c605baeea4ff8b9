// A workspace as the fragment of a link, which no server sees: `#1.`, then its JSON, deflated with
// a checksum, in base64url.

import * as v from "valibot";
import { Workspace, binaryText, bytesOf } from "./workspace";

const START = "#1.";
/** Chromium opens no address of more than 2 MiB. */
const LONGEST_LINK = 1 << 20;
const MOST_BYTES = 16 << 20;

export async function linkTo(workspace: Workspace): Promise<string> {
  const json = new Blob([JSON.stringify(workspace)]);
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const text = btoa(binaryText(new Uint8Array(packed)))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");
  if (text.length > LONGEST_LINK || json.size > MOST_BYTES) {
    throw new Error("These files are too large for a link. Download them under Files instead.");
  }
  return new URL(START + text, location.href).href;
}

export async function workspaceIn(fragment: string): Promise<Workspace> {
  if (/^#\d+\./.test(fragment) && !fragment.startsWith(START)) {
    throw new Error("This link was made by a newer workbench. Your own work is untouched.");
  }
  try {
    const text = atob(fragment.slice(START.length).replaceAll("-", "+").replaceAll("_", "/"));
    const packed = new Blob([bytesOf({ name: "", text, isBinary: true }).slice()]);
    const stream = packed.stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limited());
    return v.parse(Workspace, await new Response(stream).json());
  } catch {
    throw new Error("This link is damaged, perhaps cut short, and cannot be opened. Your own work is untouched.");
  }
}

function limited(): TransformStream<Uint8Array, Uint8Array> {
  let size = 0;
  return new TransformStream({
    transform(chunk, output) {
      size += chunk.length;
      if (size > MOST_BYTES) output.error();
      else output.enqueue(chunk);
    },
  });
}
