import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import { protocol } from "electron";
import { contentSecurityPolicy } from "../gateway/contract/content-policy.ts";

// A scheme of our own, because a file:// page may read every other file.
const scheme = "tidemark";
export const appOrigin = `${scheme}://app`;
export const pageUrl = `${appOrigin}/index.html`;

const contentTypes: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
  ".png": "image/png",
  ".woff2": "font/woff2",
};

/** Must run before the app is ready. */
export function declarePageScheme(): void {
  protocol.registerSchemesAsPrivileged([{ scheme, privileges: { standard: true, secure: true, codeCache: true } }]);
}

export function servePage(): void {
  protocol.handle(scheme, async (request) => {
    // Parsing has resolved every "..", and Node refuses a file URL with an encoded slash: no path leaves the folder.
    const { host, pathname } = new URL(request.url);
    const type = contentTypes[extname(pathname)];
    const file = new URL(`../renderer${pathname}`, import.meta.url);
    const body = host === "app" && type ? await readFile(file).catch(() => undefined) : undefined;
    if (!type || !body) return new Response("Not found", { status: 404 });
    return new Response(body, {
      headers: {
        "content-type": type,
        "content-security-policy": contentSecurityPolicy,
        "x-content-type-options": "nosniff",
      },
    });
  });
}
