import { existsSync, readdirSync, readFileSync } from "node:fs";
import { extname, join, sep } from "node:path";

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
export function readWebFiles(folder: string): Map<string, WebFile> {
  const files = new Map<string, WebFile>();
  // Blocking for a moment is quicker than hundreds of turns of an event loop that is busy starting up.
  for (const name of existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : []) {
    const type = TYPES[extname(name)];
    if (!type) continue;
    const path = name === "index.html" ? "/" : `/${name.replaceAll(sep, "/")}`;
    files.set(path, { type, body: readFileSync(join(folder, name)) });
  }
  return files;
}
