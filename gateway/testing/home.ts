import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import type { GatewayOptions } from "../core.ts";
import { readJsonFile } from "../files/json-file.ts";
import { type Gateway, openGateway } from "../gateway.ts";
import type { SessionRow } from "../home/store/row.ts";
import { parseKey } from "../sessions/keys.ts";
import { chainEntries, type NewEntry } from "../sources/session-format/stored-entry.ts";
import { TokenCounter } from "../tokens/counter.ts";

const counter = new TokenCounter();

/** A home of real files in a temporary folder. It and its gateways go when the test ends. */
export class TestHome {
  readonly root = realpathSync.native(mkdtempSync(join(tmpdir(), "tidemark-test-")));
  readonly path = join(this.root, "home");
  readonly env: NodeJS.ProcessEnv = { HOME: this.root, TIDEMARK_USER_DIR: join(this.root, "user") };
  readonly #gateways: Gateway[] = [];
  #sessionCount = 0;

  constructor(config?: unknown) {
    mkdirSync(this.path);
    if (config) this.write("tidemark.json", JSON.stringify(config));
    onTestFinished(async () => {
      await Promise.all(this.#gateways.map((gateway) => gateway.close()));
      rmSync(this.root, { recursive: true, force: true });
    });
  }

  async open(options: Partial<GatewayOptions> = {}): Promise<Gateway> {
    const gateway = await openGateway({ home: this.path, env: this.env, counter, ...options });
    this.#gateways.push(gateway);
    return gateway;
  }

  /** Writes a file by its path in the home, and returns its full path. */
  write(name: string, content: string | Uint8Array): string {
    const path = join(this.path, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  }

  /** Adds a row and its transcript, given as entries to chain or as the file's text. Returns the transcript's path. */
  addSession(key: string, content: NewEntry[] | string = [], fields: Partial<SessionRow> = {}): string {
    const agentId = parseKey(key).agentId ?? "main";
    const sessionId = fields.sessionId ?? `session-${++this.#sessionCount}`;
    const text = typeof content === "string" ? content : transcriptText(content, sessionId);
    const sessionFile = this.write(`agents/${agentId}/sessions/${sessionId}.jsonl`, text);
    const rows = this.rows(agentId);
    const row = { sessionId, sessionFile, updatedAt: Date.now(), sessionStartedAt: Date.now(), ...fields };
    this.write(`agents/${agentId}/sessions/sessions.json`, JSON.stringify({ ...rows, [key]: row }, null, 2));
    return sessionFile;
  }

  storePath(agentId = "main"): string {
    return join(this.path, "agents", agentId, "sessions", "sessions.json");
  }

  /** The store as it is on disk. */
  rows(agentId = "main"): Record<string, SessionRow> {
    return (readJsonFile(this.storePath(agentId)) ?? {}) as Record<string, SessionRow>;
  }
}

export function transcriptText(entries: NewEntry[], id = "session"): string {
  const header = { type: "session", version: 3, id, timestamp: new Date().toISOString(), cwd: "/workspace" };
  return [header, ...chainEntries(entries, null, Date.now())].map((entry) => `${JSON.stringify(entry)}\n`).join("");
}
