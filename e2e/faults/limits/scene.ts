import assert from "node:assert/strict";
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import type { Page } from "@playwright/test";
import type { GatewayClient } from "../../../gateway/contract/gateway.ts";
import { readFileStamp } from "../../../gateway/files/stamp.ts";
import { connectWebSocket, type RemoteGateway } from "../../../gateway/shared/websocket-client.ts";
import { App } from "../../support/app.ts";
import { type ModelServer, startModelServer } from "../../support/model-server.ts";
import { chainLines, sessionsFolder, writePlainHome } from "../../support/plain-home.ts";

const PROGRAM = fileURLToPath(new URL("../../../dist/node/tidemark.js", import.meta.url));
export const TOKEN = "a-token-for-trying-limits";
/** A short session for a case to use. The home has a second, which must stay as it is. */
export const KEY = "agent:main:s0";
const WITNESS = "agent:main:s1";

/** The built `tidemark serve` in a process of its own, on a new home, with a scripted model. */
export class Scene {
  readonly app: App;
  readonly model: ModelServer;
  url = "";
  readonly #children: ChildProcessWithoutNullStreams[] = [];
  readonly #pids: (number | undefined)[] = [];
  readonly #stamps = new Map<string, string>();
  #gateway: RemoteGateway | undefined;
  #peakBytes = 0;

  static async create(): Promise<Scene> {
    return new Scene(await App.create(), await startModelServer({ window: 10_000_000 }));
  }

  private constructor(app: App, model: ModelServer) {
    this.app = app;
    this.model = model;
  }

  async serve(): Promise<void> {
    const row = { sessionStartedAt: Date.now() + 86_400_000 };
    await writePlainHome(
      this.app.home,
      ["Tried", "Witness"].map((label) => ({ label, lines: chainLines(2), row })),
    );
    this.configure();
    for await (const line of createInterface(this.start("serve", "--port=0", `--token=${TOKEN}`).stdout)) {
      this.url ||= /http\S+/.exec(line)?.[0] ?? "";
      if (this.url) break;
    }
    this.#gateway = await this.connect();
  }

  configure(model?: { window: number }): void {
    const config = { ...this.model.config(model), hooks: { enabled: true, token: TOKEN, port: 0 } };
    writeFileSync(join(this.app.home, "tidemark.json"), JSON.stringify(config));
  }

  readonly call: GatewayClient["call"] = (method, params) => (this.#gateway as RemoteGateway).call(method, params);

  connect(): Promise<RemoteGateway> {
    return connectWebSocket({ url: this.url, token: TOKEN });
  }

  /** Starts a command of the built program, under the same caps. */
  start(...args: string[]): ChildProcessWithoutNullStreams {
    const env = { ...this.app.env, ELECTRON_RUN_AS_NODE: "1", TIDEMARK_HOME: this.app.home };
    const child = spawn(process.execPath, [PROGRAM, ...args], { env });
    this.#children.push(child);
    this.#pids.push(child.pid);
    const stop = (): boolean => child.kill("SIGKILL");
    process.once("exit", stop);
    child.once("exit", () => process.off("exit", stop));
    return child;
  }

  /** Opens the window on the served home, under the same caps. */
  async launch(): Promise<Page> {
    const page = await this.app.launch();
    this.#pids.push(...(await this.app.electron.evaluate(({ app }) => app.getAppMetrics().map(({ pid }) => pid))));
    return page;
  }

  /** Writes a file of the home, which a refusal must leave alone. A number is that many zeros, which take no disk. */
  readonly put = (name: string, content: string | Buffer | number): void => {
    const path = join(this.app.home, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === "number" ? "" : content);
    if (typeof content === "number") truncateSync(path, content);
    this.#stamps.set(path, readFileStamp(path));
  };

  readonly rows = (): Record<string, { compactionCheckpoints?: unknown[] }> =>
    JSON.parse(readFileSync(join(sessionsFolder(this.app.home), "sessions.json"), "utf8"));

  /** The transcript of `KEY`. */
  get transcript(): string {
    return join(sessionsFolder(this.app.home), "s0.jsonl");
  }

  /** The most that any of the processes has held. */
  peakBytes(): number {
    this.#peakBytes = Math.max(this.#peakBytes, ...this.#pids.map(peakOf));
    return this.#peakBytes;
  }

  async checkUnharmed(refused: boolean): Promise<void> {
    const newcomer = await this.connect();
    try {
      await newcomer.call("home.status", {});
      assert.equal((await newcomer.call("transcript.page", { key: WITNESS })).entries.length, 2);
    } finally {
      newcomer.close();
    }
    for (const [path, stamp] of refused ? this.#stamps : [])
      assert.equal(readFileStamp(path), stamp, `${path} changed`);
  }

  async dispose(): Promise<void> {
    this.#gateway?.close();
    await this.app.quit();
    await Promise.all(this.#children.map((child) => child.kill("SIGKILL") && once(child, "exit")));
    await Promise.all([this.model.close(), this.app.dispose()]);
  }
}

function peakOf(pid: number | undefined): number {
  try {
    return Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) * 1024;
  } catch {
    // It has ended.
    return 0;
  }
}
