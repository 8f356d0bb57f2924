import { randomUUID } from "node:crypto";
import { mkdir, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { GatewayError } from "../contract/errors.ts";
import type { GatewayOptions } from "../core.ts";
import { openGateway } from "../gateway.ts";
import { type CountTokens, SampleConversation } from "./conversation.ts";
import { checkout, lockSurvey } from "./stories/checkout.ts";
import { csvImport } from "./stories/csv-import.ts";
import { backupCheck, garden, main, sourdough, translation } from "./stories/everyday.ts";
import { ranking } from "./stories/ranking.ts";
import { trip } from "./stories/trip.ts";
import type { Story } from "./story.ts";

const STORIES = {
  main: [main, trip, garden, translation, backupCheck, sourdough],
  work: [checkout, lockSurvey, csvImport, ranking],
};

/** It names no model, so nothing is ever called. With the daily reset, a first message would clear each story away. */
const CONFIG = {
  agents: { list: [{ id: "main", default: true }, { id: "work" }] },
  session: { reset: { mode: "idle", idleMinutes: 365 * 24 * 60 } },
};

const MINUTE = 60_000;
const PRIVATE = { mode: 0o600 };

/** Fills a new or empty folder with made-up sessions, the newest of them from just before `now`. */
export async function createSampleHome(home: string, now: number, env: NodeJS.ProcessEnv = process.env): Promise<void> {
  await mkdir(home, { recursive: true, mode: 0o700 });
  if ((await readdir(home)).length > 0) {
    throw new GatewayError("conflict", `${home} is not empty, so the sample was not written there.`);
  }
  const encoding = (await import("tiktoken")).get_encoding("o200k_base");
  const count: CountTokens = (text) => encoding.encode_ordinary(text).length;
  try {
    for (const [agentId, stories] of Object.entries(STORIES)) {
      const folder = join(home, "agents", agentId, "sessions");
      await mkdir(folder, { recursive: true });
      const store: Record<string, object> = {};
      for (const story of stories) store[story.key] = await writeStory(folder, story, now, count);
      await writeFile(join(folder, "sessions.json"), JSON.stringify(store, null, 2), PRIVATE);
    }
    await writeFile(join(home, "tidemark.json"), `${JSON.stringify(CONFIG, null, 2)}\n`, PRIVATE);
    await compactWithLedger(csvImport, now, { home, env, counter: { count: async (texts) => texts.map(count) } });
  } finally {
    encoding.free();
  }
}

/** A real compaction, to set beside the OpenClaw-style ones in the stories. */
async function compactWithLedger(story: Story, now: number, options: GatewayOptions): Promise<void> {
  const gateway = await openGateway({ ...options, now: () => now - (story.minutesAgo - 1) * MINUTE });
  try {
    await gateway.call("compaction.run", { key: story.key, keepTokens: 150, useModel: false });
  } finally {
    await gateway.close();
  }
}

/** Returns the session's row. */
async function writeStory(folder: string, story: Story, now: number, count: CountTokens): Promise<object> {
  const chat = new SampleConversation(story.model, count);
  story.tell(chat);
  const sessionId = randomUUID();
  const updatedAt = now - story.minutesAgo * MINUTE;
  const startedAt = updatedAt - chat.elapsed;
  await writeFile(join(folder, `${sessionId}.jsonl`), formatTranscript(chat, sessionId, startedAt), PRIVATE);

  return {
    sessionId,
    updatedAt,
    sessionStartedAt: startedAt,
    lastInteractionAt: updatedAt,
    modelProvider: story.model.provider,
    model: story.model.model,
    contextTokens: story.model.window,
    totalTokens: chat.tokens,
    totalTokensFresh: true,
    ...chat.lastCall,
    compactionCount: chat.compactionCount,
    ...(story.state && { [`${story.state}At`]: updatedAt }),
    ...story.row,
    ...(story.tellEarlier && { usageFamilyKey: story.key, usageFamilySessionIds: [await writeEarlier(), sessionId] }),
  };

  async function writeEarlier(): Promise<string> {
    const earlier = new SampleConversation(story.model, count);
    story.tellEarlier?.(earlier);
    earlier.pause(14 * 60);
    const id = randomUUID();
    const archive = `${id}.jsonl.reset.${new Date(startedAt).toISOString().replaceAll(":", "-")}`;
    await writeFile(join(folder, archive), formatTranscript(earlier, id, startedAt - earlier.elapsed), PRIVATE);
    return id;
  }
}

function formatTranscript({ entries }: SampleConversation, id: string, startedAt: number): string {
  const header = { type: "session", version: 3, id, timestamp: new Date(startedAt).toISOString(), cwd: "workspace" };
  const rows = entries.map(({ at, message, ...entry }) => ({
    ...entry,
    timestamp: new Date(startedAt + at).toISOString(),
    message: message && { ...message, timestamp: startedAt + at },
  }));
  return [header, ...rows].map((row) => `${JSON.stringify(row)}\n`).join("");
}
