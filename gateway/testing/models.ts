import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { type ModelServer, type ModelServerOptions, startModelServer } from "../../e2e/support/model-server.ts";
import { HomeConfig } from "../config/config.ts";
import { GatewayError, type TrustRequest } from "../contract/errors.ts";
import { createModels } from "../models/models.ts";
import type { ModelRequest } from "../models/types.ts";

export const ask = (content = "hi", extra: Partial<ModelRequest> = {}): ModelRequest => ({
  messages: [{ role: "user", content, timestamp: 0 }],
  ...extra,
});

export async function serve(options?: ModelServerOptions): Promise<ModelServer> {
  const server = await startModelServer(options);
  onTestFinished(() => server.close());
  return server;
}

/** Starts a server on a free loopback port for the length of the test, and gives the port. */
export async function listen(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return (server.address() as AddressInfo).port;
}

interface OpenOptions {
  env?: Record<string, string>;
  /** The addresses that may be sent the user's keys. */
  trusted?: string[];
  home?: string;
}

/** The models of a home that has only this config. */
export function openModels(
  config: object,
  { env = {}, trusted = [], home = mkdtempSync(join(tmpdir(), "models-")) }: OpenOptions = {},
): ReturnType<typeof createModels> & { home: string } {
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  writeFileSync(join(home, "openclaw.json"), JSON.stringify(config));
  const trust = {
    require(request: TrustRequest): void {
      if (!trusted.includes(request.subject)) throw new GatewayError("needs-trust", "Ask first.", { trust: request });
    },
  };
  const folders = { config: join(home, "user"), cache: join(home, "cache") };
  return { home, ...createModels({ home, config: new HomeConfig(home, env), folders, env, trust, emit() {} }) };
}
