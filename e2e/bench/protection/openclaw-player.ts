import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync, mkdtempSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { chainEntries } from "../../../gateway/sources/session-format/stored-entry.ts";
import { assistant, user } from "../../../gateway/testing/entries.ts";
import { Operator } from "../../interop/operator.ts";
import { Peer } from "../../interop/peers.ts";
import { type ModelServer, startModelServer } from "../../support/model-server.ts";
import { sessionsFolder } from "../../support/plain-home.ts";
import type { Conversation } from "../retention/conversation.ts";
import { COMPACTIONS } from "../retention/play.ts";

const COMMAND_LINE = join(import.meta.dirname, "../../../dist/node/tidemark.js");

interface Running {
  isProtected: boolean;
  home: string;
  model: ModelServer;
  peer: Peer;
  owner: Operator;
}

/**
 * Plays conversations on OpenClaw 2026.7.1. A turn takes it seconds, so the exchanges are
 * written to its transcript; the compactions and the last request are its own. One gateway serves many chats.
 */
export class OpenClawPlayer {
  readonly #compaction: object;
  #running: Running | undefined;

  constructor(compaction: object) {
    this.#compaction = compaction;
  }

  async play(
    { exchanges }: Conversation,
    last: string,
    setting: { scratch: string; isProtected: boolean },
  ): Promise<string> {
    const { home, owner } = await this.#start(setting.scratch, setting.isProtected);
    const key = `agent:main:${randomUUID()}`;
    await owner.say(key, "Hello.");
    for (let part = 0; part < COMPACTIONS; part++) {
      const [start, end] = [part, part + 1].map((edge) => Math.round((exchanges.length * edge) / COMPACTIONS));
      const { sessionFile } = JSON.parse(readFileSync(join(sessionsFolder(home), "sessions.json"), "utf8"))[key];
      const leaf = JSON.parse(readFileSync(sessionFile, "utf8").trimEnd().split("\n").at(-1) ?? "");
      const fields = { timestamp: Date.now() };
      const said = exchanges
        .slice(start, end)
        .flatMap((each) => [user(each.user, fields), assistant(each.assistant, fields)]);
      const entries = chainEntries(said, leaf.type === "leaf" ? leaf.targetId : leaf.id, Date.now());
      appendFileSync(sessionFile, entries.map((entry) => `${JSON.stringify(entry)}\n`).join(""));
      await owner.compact(key);
    }
    return (await owner.say(key, last)).text;
  }

  async stop(): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    await running?.owner[Symbol.asyncDispose]();
    await running?.peer.dispose();
    await running?.model.close();
  }

  async #start(scratch: string, isProtected: boolean): Promise<Running> {
    if (this.#running?.isProtected === isProtected) return this.#running;
    await this.stop();
    const folder = realpathSync(mkdtempSync(join(scratch, "openclaw-")));
    const [home, model] = [join(folder, "home"), await startModelServer({ window: 1_000_000 })];
    const config = { plugins: { allow: ["memory-core"], slots: { memory: "none" } } };
    const peer = await Peer.create({
      version: "2026.7.1",
      home,
      model,
      config,
      agentDefaults: { compaction: this.#compaction },
    });
    this.#running = { isProtected, home, model, peer, owner: new Operator(peer, model, folder) };
    const env = { PATH: peer.putCommandOnPath(process.env.PATH ?? ""), HOME: folder, TIDEMARK_USER_DIR: folder };
    if (isProtected) execFileSync("node", [COMMAND_LINE, "protect", "openclaw", "--yes", "--home", home], { env });
    await peer.start();
    return this.#running;
  }
}
