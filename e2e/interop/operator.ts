import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { userFolders } from "../../gateway/host/user-folders.ts";
import { asRecord } from "../../gateway/shared/json.ts";
import { OpenClawLink } from "../../gateway/sources/openclaw/link/link.ts";
import type { ModelServer, Reply, SentRequest } from "../support/model-server.ts";
import type { Peer } from "./peers.ts";

const PATIENCE_MS = 180_000;
/** OpenClaw 2026.7 is busy for a moment after a turn, and queues what comes meanwhile. */
const REST_MS = 1000;

/** The owner at OpenClaw's own gateway, with no Tidemark between, and a summariser that drops everything. */
export class Operator {
  summaryCount = 0;
  readonly #link: OpenClawLink;
  #replies: (Reply | string)[] = [];
  #last: SentRequest | undefined;

  constructor(peer: Peer, model: ModelServer, folder: string) {
    this.#link = new OpenClawLink(userFolders({ HOME: folder, TIDEMARK_USER_DIR: `${folder}/operator` }), folder);
    this.#link.locate = () => ({ url: peer.url, secret: peer.token });
    model.respond((request) => {
      if (request.tools.length === 0) {
        this.summaryCount++;
        return "Nothing of note.";
      }
      this.#last = request;
      return this.#replies.shift() ?? "Noted.";
    });
  }

  /** One whole turn, in which the model gives these replies. Returns the last request that it got. */
  async say(key: string, text: string, ...replies: (Reply | string)[]): Promise<SentRequest> {
    this.#replies = replies.length > 0 ? replies : ["Noted."];
    await this.command(key, text);
    if (this.#replies.length > 0) await this.#settle(key, () => this.#replies.length === 0);
    return this.#last as SentRequest;
  }

  async command(key: string, message: string): Promise<void> {
    const runId = randomUUID();
    let hasEnded = false;
    const stop = this.#link.events.subscribe(({ name, payload }) => {
      hasEnded ||= name === "chat" && payload.runId === runId && /final|error|aborted/.test(`${payload.state}`);
    });
    await this.#link.call("chat.send", { sessionKey: key, message, idempotencyKey: runId });
    await this.#settle(key, () => hasEnded).finally(stop);
  }

  async compact(key: string): Promise<void> {
    const answer = await this.#link.call("sessions.compact", { key }, { timeoutMs: PATIENCE_MS });
    if (answer.compacted !== true) throw new Error(`OpenClaw did not compact: ${JSON.stringify(answer)}`);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#link.disconnect();
  }

  async #settle(key: string, isDone: () => boolean): Promise<void> {
    const deadline = Date.now() + PATIENCE_MS;
    while (!isDone() || asRecord((await this.#link.call("sessions.describe", { key })).session).hasActiveRun) {
      if (Date.now() > deadline) throw new Error(`The turn did not end. Unused: ${JSON.stringify(this.#replies)}`);
      await sleep(200);
    }
    await sleep(REST_MS);
  }
}
