import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Finished } from "../../gateway/testing/shell.ts";
import { finish } from "../support/finish.ts";
import type { ModelServer } from "../support/model-server.ts";
import { ensurePeer, ensurePeerNode, type PeerVersion } from "./install.ts";

const START_PATIENCE_MS = 240_000;
const STOP_PATIENCE_MS = 20_000;

export interface PeerOptions {
  version: PeerVersion;
  /** Made if absent. Its `openclaw.json` is replaced. */
  home: string;
  model: ModelServer;
  /** Laid over `agents.defaults`. */
  agentDefaults?: Record<string, unknown>;
  /** Laid over `gateway`. */
  gateway?: Record<string, unknown>;
  /** Laid over the top level of the config. */
  config?: Record<string, unknown>;
  env?: Record<string, string>;
  /** False makes 2026.9 wait for its owner before it pairs a device on loopback. 2026.7 has no such setting. */
  approvesLocal?: boolean;
  /** Writes no config, which is left to OpenClaw's own commands. */
  onboards?: boolean;
}

/** A real OpenClaw on a home: loopback only, with a user folder of its own and nothing that goes to the network. */
export class Peer {
  readonly version: PeerVersion;
  readonly #port: number;
  readonly url: string;
  readonly token = randomUUID();
  readonly #command: [string, string];
  readonly #env: Record<string, string>;
  /** What the gateway has printed, across restarts. */
  #output = "";
  readonly #user = mkdtempSync(join(tmpdir(), "openclaw-user-"));
  readonly #http: typeof http | typeof https;
  #gateway: ChildProcess | undefined;

  /** Writes the config and starts nothing, which is enough for `cli`. */
  static async create(options: PeerOptions): Promise<Peer> {
    return new Peer(options, await findFreePort());
  }

  private constructor(options: PeerOptions, port: number) {
    const { version, home } = options;
    this.version = version;
    this.#port = port;
    this.#http = options.gateway?.tls ? https : http;
    this.url = `${options.gateway?.tls ? "wss" : "ws"}://127.0.0.1:${port}`;
    this.#command = [ensurePeerNode(), join(ensurePeer(version), "openclaw.mjs")];
    this.#env = {
      PATH: [dirname(this.#command[0]), process.env.PATH].join(delimiter),
      TMPDIR: tmpdir(),
      HOME: this.#user,
      USERPROFILE: this.#user,
      OPENCLAW_STATE_DIR: home,
      OPENCLAW_SKIP_CHANNELS: "1",
      OPENCLAW_DISABLE_BONJOUR: "1",
      OPENCLAW_NO_RESPAWN: "1",
      ...options.env,
    };
    mkdirSync(home, { recursive: true });
    if (options.onboards) return;
    writeFileSync(join(home, "openclaw.json"), JSON.stringify(offlineConfig(options, port, this.token), null, 2));
  }

  get pid(): number | undefined {
    return this.#gateway?.pid;
  }

  /** Resolves once the gateway takes calls. After `stop` it starts again at the same address. */
  async start(): Promise<void> {
    const gateway = this.#spawn(["gateway", "run"]);
    this.#gateway = gateway;
    for (const stream of [gateway.stdout, gateway.stderr]) stream.on("data", (chunk) => (this.#output += chunk));
    const deadline = Date.now() + START_PATIENCE_MS;
    while (!(await this.#isReady())) {
      if (hasEnded(gateway) || Date.now() > deadline) {
        await this.stop("SIGKILL");
        throw new Error(`OpenClaw ${this.version} did not start:\n${this.#output}`);
      }
      await sleep(100);
    }
  }

  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
    const gateway = this.#gateway;
    this.#gateway = undefined;
    if (!gateway || hasEnded(gateway)) return;
    const timer = setTimeout(() => gateway.kill("SIGKILL"), STOP_PATIENCE_MS);
    gateway.kill(signal);
    await once(gateway, "exit");
    clearTimeout(timer);
  }

  /** Runs OpenClaw's command line on the home. */
  cli(...args: string[]): Promise<Finished> {
    return finish(this.#spawn(args));
  }

  /** How often its gateway has become ready, restarts of its own included. */
  countStarts(): number {
    return this.#output.match(/\[gateway\]\S* \S*ready\b/g)?.length ?? 0;
  }

  /** A PATH on which `openclaw` is this release. */
  putCommandOnPath(path: string): string {
    const [node, script] = this.#command;
    const [name, text] =
      process.platform === "win32"
        ? ["openclaw.cmd", `@"${node}" "${script}" %*`]
        : ["openclaw", `#!/bin/sh\nexec "${node}" "${script}" "$@"\n`];
    writeFileSync(join(this.#user, name), text, { mode: 0o755 });
    return [this.#user, path].join(delimiter);
  }

  /** Leaves the home as it is. */
  async dispose(): Promise<void> {
    await this.stop();
    rmSync(this.#user, { recursive: true, force: true, maxRetries: 5 });
  }

  #spawn(args: string[]): ChildProcessWithoutNullStreams {
    const [node, script] = this.#command;
    const child = spawn(node, [script, ...args], { env: this.#env, cwd: this.#user });
    child.stdin.end();
    return child;
  }

  #isReady(): Promise<boolean> {
    return new Promise((resolve) => {
      // Its certificate, if it has one, is its own making.
      const options = { host: "127.0.0.1", port: this.#port, path: "/readyz", rejectUnauthorized: false, agent: false };
      const asking = this.#http.get({ ...options, signal: AbortSignal.timeout(5000) }, (answer) =>
        resolve(answer.resume().statusCode === 200),
      );
      asking.on("error", () => resolve(false));
    });
  }
}

function offlineConfig(options: PeerOptions, port: number, token: string): object {
  const { models, agents } = options.model.config();
  const catalogueFetch = options.version === "2026.7.1" ? "pricing" : "catalogRefresh";
  const asksOwner = options.approvesLocal === false && options.version !== "2026.7.1";
  const nodes = asksOwner ? { pairing: { autoApproveLocal: false } } : undefined;
  return {
    gateway: { mode: "local", bind: "loopback", port, auth: { mode: "token", token }, nodes, ...options.gateway },
    discovery: { mdns: { mode: "off" } },
    update: { checkOnStart: false },
    plugins: { enabled: false },
    cron: { enabled: false },
    agents: {
      defaults: {
        ...agents.defaults,
        workspace: join(options.home, "workspace"),
        skipBootstrap: true,
        heartbeat: { every: "0m" },
        ...options.agentDefaults,
      },
    },
    models: { ...models, [catalogueFetch]: { enabled: false } },
    ...options.config,
  };
}

function hasEnded(child: ChildProcess): boolean {
  return child.exitCode !== null || child.signalCode !== null;
}

export async function findFreePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
