import { join } from "node:path";
import { protocol } from "electron";
import { contentSecurityPolicy } from "../gateway/contract/content-policy.ts";
import { readWebFiles } from "../gateway/server/web-files.ts";

// A scheme of our own, because a file:// page may read every other file.
const scheme = "tidemark";
export const appOrigin = `${scheme}://app`;
export const pageUrl = `${appOrigin}/`;

/** Must run before the app is ready. */
export function declarePageScheme(): void {
  protocol.registerSchemesAsPrivileged([{ scheme, privileges: { standard: true, secure: true, codeCache: true } }]);
}

export function servePage(): void {
  const files = readWebFiles(join(import.meta.dirname, "../renderer"));
  protocol.handle(scheme, async ({ url }) => {
    const { host, pathname } = new URL(url);
    const file = host === "app" ? (await files).get(pathname) : undefined;
    if (!file) return new Response("Not found", { status: 404 });
    return new Response(new Uint8Array(file.body), {
      headers: {
        "content-type": file.type,
        "content-security-policy": contentSecurityPolicy,
        "x-content-type-options": "nosniff",
      },
    });
  });
}
