import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";
import { tokenProtocol } from "../contract/frames.ts";
import { isSameSecret } from "./same-secret.ts";

/**
 * A hostile page can point a name of its own at this machine, so names must be listed; it cannot do that with a bare
 * address. Any port will do, since an SSH tunnel changes it.
 */
export function isAllowedHost({ host }: IncomingHttpHeaders, names: string[]): boolean {
  const name = URL.parse(`http://${host}`)?.hostname;
  if (host === undefined || name === undefined) return false;
  return name === "localhost" || isIP(name.replace(/^\[(.*)\]$/, "$1")) !== 0 || names.includes(name);
}

/** Only our own page, served directly or by a named proxy. A program that is no browser sends no Origin. */
export function isAllowedOrigin({ origin, host }: IncomingHttpHeaders, proxies: URL[]): boolean {
  if (origin === undefined) return true;
  const page = URL.parse(origin);
  return page !== null && (page.host === host || proxies.some((proxy) => proxy.origin === page.origin));
}

export function hasToken(headers: IncomingHttpHeaders, token: string): boolean {
  const offered = (headers["sec-websocket-protocol"] ?? "").split(",").map((protocol) => protocol.trim());
  return isSameSecret(offered[1] ?? "", tokenProtocol(token));
}
