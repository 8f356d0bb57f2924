import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { resolveUserPath } from "../../../config/paths.ts";
import { GatewayError } from "../../../contract/errors.ts";
import type { Core } from "../../../core.ts";
import { readSecret } from "../../../models/credentials.ts";

export interface OpenClawAddress {
  url: string;
  /** The gateway's shared token, or its password. */
  secret?: string;
  /** The SHA-256 of the one certificate to accept, for a gateway that signs its own. */
  fingerprint?: string;
}

/**
 * The gateway that holds this home's lock, always on loopback: nothing in a config can send its token elsewhere.
 * Without a live lock there is no address, since whatever listens on the port then is not that gateway.
 */
export function localAddress(
  { home, env, config, ownership, trust }: Pick<Core, "home" | "env" | "config" | "trust" | "ownership">,
  typed?: string,
): OpenClawAddress {
  const running = ownership.findOpenClaw();
  if (!running?.isGateway)
    throw new GatewayError("disconnected", "No OpenClaw gateway is running on this data folder.");
  const { gateway } = config.forBrowsing();
  const port = running.port ?? gateway.port;
  if (!port) {
    const message = `An OpenClaw gateway (process ${running.pid}) is running on this data folder, so Tidemark writes none of its files, but its port is unknown. Set gateway.port, or stop it.`;
    throw new GatewayError("read-only", message);
  }
  const fingerprint = gateway.tls?.enabled ? fingerprintOf(home, gateway.tls.certPath) : undefined;
  const scheme = fingerprint ? "wss" : "ws";
  const url = `${scheme}://127.0.0.1:${port}`;
  if (typed) return { url, fingerprint, secret: typed };

  const { auth } = gateway;
  const field = auth.mode === "password" || (auth.password && !auth.mode && !auth.token) ? "password" : "token";
  const written = auth[field] ?? { source: "env", id: `OPENCLAW_GATEWAY_${field.toUpperCase()}` };
  const ofHome = readSecret(written, config.homeVariables()).value;
  if (ofHome) return { url, fingerprint, secret: ofHome };
  const ofUser = readSecret(written, env).value;
  if (ofUser) trust.require({ kind: "key", subject: url });
  return { url, fingerprint, secret: ofUser };
}

function fingerprintOf(home: string, certPath = "gateway/tls/gateway-cert.pem"): string {
  return new X509Certificate(readFileSync(resolveUserPath(home, certPath))).fingerprint256;
}

/** What a user pastes for a remote gateway: its WebSocket's address, or its dashboard's, which may carry the token. */
export function remoteAddress(pasted: string, token?: string): OpenClawAddress {
  const url = URL.canParse(pasted) ? new URL(pasted) : undefined;
  if (!url || !/^(?:ws|http)s?:$/.test(url.protocol)) {
    throw new GatewayError("invalid", "A gateway's address starts with wss://, or with ws:// for a tunnel.");
  }
  const carried = new URLSearchParams(url.hash.slice(1)).get("token") ?? url.searchParams.get("token");
  return {
    url: `${url.protocol.replace("http", "ws")}//${url.host}${url.pathname.replace(/\/$/, "")}`,
    secret: token?.trim() || carried || undefined,
  };
}
