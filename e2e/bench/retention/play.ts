import assert from "node:assert/strict";
import { appendFileSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { GatewayError } from "../../../gateway/contract/errors.ts";
import { assistant, user } from "../../../gateway/testing/entries.ts";
import {
  countServerTokens,
  type ModelServer,
  type Responder,
  type SentRequest,
  startModelServer,
} from "../../support/model-server.ts";
import { type Contender, OpenClaw, Tidemark, using } from "../contenders.ts";
import { Chain } from "../data/conversation.ts";
import { keyOf, transcriptOf, writeHome } from "../data/homes.ts";
import { Writer } from "../data/writer.ts";
import type { Conversation } from "./conversation.ts";

export const COMPACTIONS = 5;
const PATIENCE_MS = 180_000;
const LAST_MESSAGE = "Carry on, please.";

export interface Setup {
  scratch: string;
  window: number;
  /** Unset, a compaction keeps no tail. */
  keepRecentTokens?: number;
  /** The longest answer that the model can give. */
  maxTokens?: number;
  /** Without one, Tidemark compacts with no model. */
  summarise?: Responder;
  /** Runs OpenClaw 2026.7.1 in Tidemark's place. */
  onOpenClaw?: boolean;
}

export interface Outcome {
  conversation: Conversation;
  /** The text of the messages that the model is sent on the next turn, before the new one. */
  context: string;
  /** What each compaction wrote, ledger included. */
  summaries: string[];
  /** Why Tidemark refused a model's summary. The digest that it then offers is taken. */
  failures: string[];
}

interface Stage extends Setup {
  contender: Contender;
  model: ModelServer;
  key: string;
  file: string;
}

/** Plays each conversation in a session of its own on a running gateway, compacting after each fifth of it. */
export async function playAll(conversations: Conversation[], setup: Setup): Promise<Outcome[]> {
  const home = mkdtempSync(join(setup.scratch, "retention-"));
  writeHome(home, { name: "retention", sessions: conversations.length, rows: "small", transcripts: [] });
  const model = await startModelServer({ window: setup.window, maxTokens: setup.maxTokens });
  const compaction = {
    keepRecentTokens: setup.keepRecentTokens,
    memoryFlush: { enabled: false },
    timeoutSeconds: 1800,
  };
  const setting = { home, model, compaction };
  const contender = setup.onOpenClaw
    ? await OpenClaw.create("2026.7.1", setting)
    : new Tidemark(setting, join(setup.scratch, "user"));
  return using<Contender, Outcome[]>(contender, async () => {
    await contender.start();
    const outcomes: Outcome[] = [];
    for (const [index, conversation] of conversations.entries()) {
      const session = { key: keyOf(index), file: transcriptOf(home, index) };
      outcomes.push(await play(conversation, { ...setup, ...session, contender, model }));
    }
    assert.deepEqual(model.rejections(), []);
    return outcomes;
  }).finally(() => model.close());
}

async function play(conversation: Conversation, stage: Stage): Promise<Outcome> {
  const { contender, model, summarise, key, file } = stage;
  const { exchanges } = conversation;
  const chain = new Chain(new Writer(key));
  const summaries: string[] = [];
  const failures: string[] = [];
  // A generated session opens with an exchange, which is no part of this conversation.
  writeFileSync(file, `${readFileSync(file, "utf8").split("\n")[0]}\n`);
  if (summarise) model.respond(summarise);
  for (let part = 0; part < COMPACTIONS; part++) {
    const [start, end] = [part, part + 1].map((edge) => Math.round((exchanges.length * edge) / COMPACTIONS));
    const said = exchanges.slice(start, end).flatMap((pair) => [user(pair.user), assistant(pair.assistant)]);
    appendFileSync(file, said.map((entry) => `${JSON.stringify(chain.add(entry))}\n`).join(""));
    if (!summarise) await compactWithoutModel(stage);
    else
      await contender.compact(key).catch((error: Error) => {
        if (!(contender instanceof Tidemark)) throw error;
        failures.push(error.message);
        return compactWithoutModel(stage);
      });
    const entries = readEntries(file);
    const written = entries.filter(({ type }) => type === "compaction")[summaries.length]?.summary;
    // The first fifth of a chat can be too short to be worth compacting.
    if (!written && part === 0) continue;
    assert.ok(written, `${contender.name} did not compact.`);
    chain.leafId = entries.at(-1)?.id ?? null;
    summaries.push(written);
    chain.restartAt(countServerTokens(written));
  }
  return { conversation, context: await readNextContext(stage), summaries, failures };
}

async function compactWithoutModel({ contender, key }: Stage): Promise<void> {
  assert.ok(contender instanceof Tidemark, "Only Tidemark compacts without a model.");
  await contender.gateway.call("compaction.run", { key, useModel: false }).catch((error: GatewayError) => {
    if (error.code !== "nothing-to-do") throw error;
  });
}

function readEntries(file: string): { type: string; id: string; summary?: string }[] {
  const lines = readFileSync(file, "utf8").trim().split("\n");
  return lines.map((line) => JSON.parse(line));
}

async function readNextContext({ contender, model, key }: Stage): Promise<string> {
  const sent = await new Promise<SentRequest>((resolve, reject) => {
    model.respond((request) => {
      resolve(request);
      return "OK";
    });
    setTimeout(() => reject(new Error(`${contender.name} sent no request.`)), PATIENCE_MS).unref();
    contender.send(key, LAST_MESSAGE).catch(reject);
  });
  const text = sent.messages.map((message) => message.text).join("\n\n");
  assert.ok(sent.last.includes(LAST_MESSAGE), `${contender.name} compacted again before the last turn.`);
  return text.slice(0, text.lastIndexOf(LAST_MESSAGE)).trim();
}
