import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { SessionRow } from "../../../gateway/home/store/row.ts";
import { sessionsFolder } from "../../support/plain-home.ts";
import { EPOCH, writeTranscript } from "./conversation.ts";
import { makeRow, type RowSize } from "./rows.ts";
import { Writer } from "./writer.ts";

export const MB = 1e6;
export const CACHE = join(import.meta.dirname, "../../../.cache/bench");

export interface HomePlan {
  name: string;
  sessions: number;
  rows: RowSize;
  /** The sizes of the newest sessions' transcripts. The others hold one exchange. */
  transcripts: number[];
}

export const storeHome = (rows: RowSize): HomePlan => ({ name: `rows-${rows}`, sessions: 5000, rows, transcripts: [] });

/** Twenty sessions of everyday size follow the large one. */
export const HUGE_HOME: HomePlan = {
  name: "huge",
  sessions: 50_000,
  rows: "small",
  transcripts: [1000 * MB, ...Array<number>(20).fill(MB / 2)],
};

/** Sessions are numbered from the newest. */
export const keyOf = (index: number): string => `agent:main:chat-${index}`;
export const titleOf = (index: number): string => `Conversation ${index}`;

function sessionIdOf(index: number): string {
  return `00000000-0000-4000-a000-${String(index).padStart(12, "0")}`;
}

export function transcriptOf(home: string, index: number): string {
  return join(sessionsFolder(home), `${sessionIdOf(index)}.jsonl`);
}

export function writeHome(home: string, plan: HomePlan): void {
  const writer = new Writer(plan.name);
  const store: Record<string, SessionRow> = {};
  mkdirSync(sessionsFolder(home), { recursive: true });
  for (let index = 0; index < plan.sessions; index++) {
    const [sessionId, sessionFile] = [sessionIdOf(index), transcriptOf(home, index)];
    writeTranscript(writer, sessionFile, sessionId, plan.transcripts[index] ?? 0);
    const base = { sessionId, sessionFile, updatedAt: EPOCH - index * 60_000, label: titleOf(index) };
    store[keyOf(index)] = makeRow(writer, plan.rows, base);
  }
  writeFileSync(join(sessionsFolder(home), "sessions.json"), JSON.stringify(store, null, 2));
}

/** One program's own copy of a home. */
export function cachedHome(plan: HomePlan, owner: string, adopt?: (home: string) => Promise<void>): Promise<string> {
  return cachedFolder(plan, owner, async (home) => {
    writeHome(home, plan);
    await adopt?.(home);
  });
}

/** Generated data, which is made again only when the plan or the generator changes. */
export async function cachedFolder(
  plan: { name: string },
  owner: string,
  fill: (folder: string) => void | Promise<void>,
): Promise<string> {
  const home = join(CACHE, `${plan.name}-${owner}`.replaceAll(" ", ""));
  const generator = readdirSync(import.meta.dirname).map((name) =>
    readFileSync(join(import.meta.dirname, name), "utf8"),
  );
  const version = createHash("sha256")
    .update(JSON.stringify([home, plan, generator]))
    .digest("hex");
  const marker = `${home}.version`;
  if (existsSync(marker) && readFileSync(marker, "utf8") === version) return home;
  console.error(`Generating ${plan.name} for ${owner} (first run only)…`);
  for (const stale of [marker, home]) rmSync(stale, { recursive: true, force: true });
  await fill(home);
  writeFileSync(marker, version);
  return home;
}
