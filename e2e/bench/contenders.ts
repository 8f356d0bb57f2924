import assert from "node:assert/strict";
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { merge, type RawConfig } from "../../gateway/config/config-file.ts";
import { ownHome, userFolders } from "../../gateway/host/user-folders.ts";
import { asArray, asRecord } from "../../gateway/shared/json.ts";
import { connectWebSocket, type RemoteGateway } from "../../gateway/shared/websocket-client.ts";
import { loadDevice } from "../../gateway/sources/openclaw/link/device.ts";
import {
  openSocket,
  type Payload,
  type Socket,
  type SocketCallOptions,
} from "../../gateway/sources/openclaw/link/socket.ts";
import { ensurePeerNode, type PeerVersion } from "../interop/install.ts";
import { Peer } from "../interop/peers.ts";
import type { ModelServer } from "../support/model-server.ts";
import { CACHE, cachedHome, type HomePlan } from "./data/homes.ts";

export const OURS = "Tidemark";
export const PAGE_ENTRIES = 60;
const COMMAND = join(import.meta.dirname, "../../dist/node/tidemark.js");
/** The generated sessions are many and old, and nobody is to prune or reset them. */
const KEEP_ALL = {
  maintenance: { maxEntries: 1_000_000, pruneAfter: "36500d" },
  reset: { mode: "idle", idleMinutes: 50_000_000 },
};

/** A gateway in a process of its own, on the same Node as the others, driven through its WebSocket. */
export interface Contender {
  readonly name: string;
  readonly pid: number;
  /** Resolves once it takes calls. */
  start(): Promise<void>;
  stop(): Promise<void>;
  dispose(): Promise<void>;
  /** Runs its command line, and gives the output. */
  cli(...args: string[]): Promise<string>;
  list(limit: number): Promise<{ key: string }[]>;
  /** Gives the state that the gateway then reports. */
  pin(key: string, pinned: boolean): Promise<boolean>;
  history(key: string): Promise<unknown[]>;
  compact(key: string): Promise<void>;
  /** Starts a turn. */
  send(key: string, text: string): Promise<unknown>;
}

export interface Setting {
  home: string;
  model: ModelServer;
  compaction?: RawConfig;
  /** For OpenClaw. */
  env?: Record<string, string>;
}

export function writeConfig({ home, model, compaction }: Setting): void {
  const config = merge(model.config(), { session: KEEP_ALL, agents: { defaults: { compaction } } });
  writeFileSync(join(home, "tidemark.json"), JSON.stringify(config));
}

export class Tidemark implements Contender {
  readonly name = OURS;
  readonly #node = ensurePeerNode();
  readonly #env: NodeJS.ProcessEnv;
  #running: { child: ChildProcess; gateway: RemoteGateway } | undefined;

  constructor(setting: Setting, userFolder = join(CACHE, "user")) {
    writeConfig(setting);
    this.#env = { PATH: process.env.PATH, HOME: userFolder, TIDEMARK_USER_DIR: userFolder };
    // A home that is named is opened without other programs' sessions.
    if (setting.home !== ownHome(this.#env)) this.#env.TIDEMARK_HOME = setting.home;
  }

  get pid(): number {
    return Number(this.#running?.child.pid);
  }

  get gateway(): RemoteGateway {
    assert.ok(this.#running, "Tidemark is not running.");
    return this.#running.gateway;
  }

  async start(): Promise<void> {
    const args = [COMMAND, "serve", "--port", "0"];
    const child = spawn(this.#node, args, { env: this.#env, stdio: ["ignore", "pipe", "inherit"] });
    for await (const line of createInterface(child.stdout)) {
      if (!line.includes("#token=")) continue;
      this.#running = { child, gateway: await connectWebSocket({ url: line.trim() }) };
      return;
    }
    assert.fail("Tidemark did not start.");
  }

  async stop(): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    running?.gateway.close();
    if (running?.child.kill()) await once(running.child, "exit");
  }

  dispose(): Promise<void> {
    return this.stop();
  }

  cli(...args: string[]): Promise<string> {
    return this.cliWithInput(undefined, ...args);
  }

  async cliWithInput(input: string | undefined, ...args: string[]): Promise<string> {
    const running = promisify(execFile)(this.#node, [COMMAND, ...args], { env: this.#env, maxBuffer: 2 ** 29 });
    running.child.stdin?.end(input);
    return (await running).stdout;
  }

  async list(limit: number): Promise<{ key: string }[]> {
    return (await this.gateway.call("sessions.list", { limit })).sessions;
  }

  async pin(key: string, pinned: boolean): Promise<boolean> {
    return (await this.gateway.call("sessions.patch", { key, pinned })).pinned;
  }

  async history(key: string): Promise<unknown[]> {
    return (await this.gateway.call("transcript.page", { key, limit: PAGE_ENTRIES })).entries;
  }

  async compact(key: string): Promise<void> {
    await this.gateway.call("compaction.run", { key });
  }

  send(key: string, text: string): Promise<unknown> {
    return this.gateway.call("chat.send", { key, text });
  }
}

export class OpenClaw implements Contender {
  readonly name: string;
  readonly #peer: Peer;
  #socket: Socket | undefined;

  static async create(version: PeerVersion, { home, model, compaction, env }: Setting): Promise<OpenClaw> {
    const config = { session: KEEP_ALL };
    // Loaded now, so that no start is charged for it.
    await import("@openclaw/gateway-client");
    return new OpenClaw(await Peer.create({ version, home, model, config, env, agentDefaults: { compaction } }));
  }

  private constructor(peer: Peer) {
    this.name = peer.version;
    this.#peer = peer;
  }

  get pid(): number {
    return Number(this.#peer.pid);
  }

  async start(): Promise<void> {
    await this.#peer.start();
    this.#socket = await openSocket({
      url: this.#peer.url,
      secret: this.#peer.token,
      device: await loadDevice(userFolders({ TIDEMARK_USER_DIR: join(CACHE, "user") })),
      signal: new AbortController().signal,
      onEvent() {},
      onLost() {},
    });
  }

  async stop(): Promise<void> {
    await this.#socket?.close();
    this.#socket = undefined;
    await this.#peer.stop();
  }

  async dispose(): Promise<void> {
    await this.stop();
    await this.#peer.dispose();
  }

  async cli(...args: string[]): Promise<string> {
    const { code, stdout, stderr } = await this.#peer.cli(...args);
    assert.equal(code, 0, stderr + stdout.slice(-2000));
    return stdout;
  }

  async list(limit: number): Promise<{ key: string }[]> {
    return (await this.#call("sessions.list", { limit })).sessions as { key: string }[];
  }

  async pin(key: string, pinned: boolean): Promise<boolean> {
    return Boolean(asRecord((await this.#call("sessions.patch", { key, pinned })).entry).pinnedAt);
  }

  async history(sessionKey: string): Promise<unknown[]> {
    return asArray((await this.#call("chat.history", { sessionKey, limit: PAGE_ENTRIES })).messages);
  }

  async compact(key: string): Promise<void> {
    const { compacted, reason } = await this.#call("sessions.compact", { key }, { timeoutMs: null });
    assert.ok(compacted, String(reason));
  }

  send(sessionKey: string, message: string): Promise<unknown> {
    return this.#call("chat.send", { sessionKey, message, idempotencyKey: crypto.randomUUID() });
  }

  #call(method: string, params: Payload, options?: SocketCallOptions): Promise<Payload> {
    assert.ok(this.#socket, `OpenClaw ${this.name} is not running.`);
    return this.#socket.call(method, params, options);
  }
}

export async function using<Subject extends { dispose(): Promise<void> }, Value>(
  subject: Subject,
  work: (subject: Subject) => Promise<Value>,
): Promise<Value> {
  return work(subject).finally(() => subject.dispose());
}

/** Runs `work` on each program in turn, each on its own copy of the home. 2026.9.6 migrates its copy by itself. */
export async function onEach<Value>(
  plan: HomePlan,
  { model, peers }: { model: ModelServer; peers: readonly PeerVersion[] },
  work: (contender: Contender) => Promise<Value>,
): Promise<{ ours: Value; others: (pick: (value: Value) => number) => Record<string, number> }> {
  const ours = await using(new Tidemark({ home: await cachedHome(plan, OURS), model }), work);
  const theirs: [string, Value][] = [];
  for (const version of peers) {
    const migrate = async (home: string): Promise<void> => {
      const args = ["doctor", "--session-sqlite", "import", "--session-sqlite-all-agents"];
      await using(await OpenClaw.create(version, { home, model }), (peer) => peer.cli(...args));
    };
    const home = await cachedHome(plan, version, version === "2026.9.6" ? migrate : undefined);
    theirs.push([version, await using(await OpenClaw.create(version, { home, model }), work)]);
  }
  return { ours, others: (pick) => Object.fromEntries(theirs.map(([name, value]) => [name, pick(value)])) };
}
