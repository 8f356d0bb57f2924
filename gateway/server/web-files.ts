import { readdir, readFile } from "node:fs/promises";
import { extname, join, sep } from "node:path";
import { ignoreMissing } from "../files/stamp.ts";

export interface WebFile {
  type: string;
  body: Buffer;
}

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
  ".png": "image/png",
  ".woff2": "font/woff2",
};

/** The built interface by URL path. It is read once, so no part of a request ever reaches the file system. */
export async function readWebFiles(folder: string): Promise<Map<string, WebFile>> {
  const files = new Map<string, WebFile>();
  for (const name of (await readdir(folder, { recursive: true }).catch(ignoreMissing)) ?? []) {
    const type = TYPES[extname(name)];
    if (!type) continue;
    const path = name === "index.html" ? "/" : `/${name.replaceAll(sep, "/")}`;
    files.set(path, { type, body: await readFile(join(folder, name)) });
  }
  return files;
}
