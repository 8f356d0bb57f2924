import { join } from "node:path";
import { protocol } from "electron";
import { readWebFiles, type WebFile } from "../gateway/server/web-files.ts";
import { contentSecurityPolicy } from "../gateway/shared/content-policy.ts";

// A scheme of our own, because a file:// page may read every other file.
const scheme = "tidemark";
export const appOrigin = `${scheme}://app`;
export const pageUrl = `${appOrigin}/`;

/** Must run before the app is ready. */
export function declarePageScheme(): void {
  protocol.registerSchemesAsPrivileged([{ scheme, privileges: { standard: true, secure: true, codeCache: true } }]);
}

export function servePage(): void {
  let files: Map<string, WebFile> | undefined;
  // Its successor, `protocol.handle`, loads all of Node's fetch first: 50 ms on the way to the first paint.
  protocol.registerBufferProtocol(scheme, ({ url }, answer) => {
    // Read now, while the page's process starts.
    files ??= readWebFiles(join(import.meta.dirname, "../renderer"));
    const { host, pathname } = new URL(url);
    const file = host === "app" ? files.get(pathname) : undefined;
    if (!file) return answer({ statusCode: 404, data: Buffer.from("Not found") });
    const headers = {
      "content-type": file.type,
      "content-security-policy": contentSecurityPolicy,
      "x-content-type-options": "nosniff",
    };
    answer({ data: file.body, headers });
  });
}
