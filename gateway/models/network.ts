import type { Dispatcher } from "undici";
import { isLocalAddress } from "./address.ts";
import type { Environment } from "./credentials.ts";

export type Fetch = typeof globalThis.fetch;

/** How model servers are reached. */
export interface Network {
  fetch: Fetch;
  /** The proxy that the environment names for this kind of address. `NO_PROXY` may still exempt the host. */
  proxyFor(url: string): string | undefined;
}

/**
 * Node's own fetch ignores the proxy variables and the system's certificates unless it is started with flags, which a
 * packaged app cannot be given. It also gives up after five minutes, and a local server can read a prompt for longer.
 */
export function createNetwork(env: Environment): Network {
  const dispatchers = new Map<string, Promise<Dispatcher>>();

  function proxyFor(url: string): string | undefined {
    // A company's proxy cannot reach this machine, and must not see what was meant to stay on it.
    if (isLocalAddress(url)) return undefined;
    const proxy =
      (url.startsWith("https:") && (env.https_proxy || env.HTTPS_PROXY)) || env.http_proxy || env.HTTP_PROXY;
    return proxy ? proxy.replace(/^(?!\w+:\/\/)/, "http://") : undefined;
  }

  async function createDispatcher(proxy: string, secure: boolean): Promise<Dispatcher> {
    if (proxy && !URL.canParse(proxy)) throw new Error("The proxy's address is not valid.");
    const { EnvHttpProxyAgent } = await import("undici");
    const tls = secure ? await trustSystemCertificates() : {};
    return new EnvHttpProxyAgent({
      httpProxy: proxy,
      httpsProxy: proxy,
      noProxy: env.no_proxy ?? env.NO_PROXY ?? "",
      // Proxies commonly refuse a tunnel to any port but 443.
      proxyTunnel: false,
      requestTls: tls,
      proxyTls: tls,
      headersTimeout: 0,
      bodyTimeout: 0,
    });
  }

  return {
    proxyFor,
    async fetch(input, init) {
      const url = input instanceof Request ? input.url : String(input);
      const proxy = proxyFor(url) ?? "";
      const secure = url.startsWith("https:") || proxy.startsWith("https:");
      const route = `${secure} ${proxy}`;
      if (!dispatchers.has(route)) dispatchers.set(route, createDispatcher(proxy, secure));
      return fetch(input, { ...init, dispatcher: await dispatchers.get(route) } as RequestInit);
    },
  };
}

/** One context for all connections, since building it parses some hundreds of certificates. */
async function trustSystemCertificates(): Promise<object> {
  const { createSecureContext, getCACertificates } = await import("node:tls");
  const ca = new Set([...getCACertificates("default"), ...getCACertificates("system")]);
  return { secureContext: createSecureContext({ ca: [...ca] }) };
}
