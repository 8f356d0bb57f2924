import { open, truncate } from "node:fs/promises";
import { basename } from "node:path";
import type { Config } from "../../config/schema.ts";
import { GatewayError } from "../../contract/errors.ts";
import { replaceFile } from "../../files/durable.ts";
import { acquireLock, type Lock } from "../../files/lock.ts";
import { stampFrom } from "../../files/stamp.ts";
import { MAX_LINE_BYTES } from "../../sources/reader/file-source.ts";
import { type StoredEntry, TRANSCRIPT_VERSION } from "../../sources/session-format/stored-entry.ts";

export type WriteLockSettings = Config["session"]["writeLock"];

const WRITE_BYTES = 2 ** 20;

export function writeLockSettings(config: Config, env: NodeJS.ProcessEnv): WriteLockSettings {
  const fromEnvironment = (suffix: string, configured: number): number => {
    const name = `OPENCLAW_SESSION_WRITE_LOCK_${suffix}`;
    const value = env[name]?.trim() ? Number(env[name]) : configured;
    if (!(value > 0)) throw new GatewayError("config", `${name} should be a number of milliseconds above 0.`);
    return value;
  };
  const { acquireTimeoutMs, staleMs, maxHoldMs } = config.session.writeLock;
  return {
    acquireTimeoutMs: fromEnvironment("ACQUIRE_TIMEOUT_MS", acquireTimeoutMs),
    staleMs: fromEnvironment("STALE_MS", staleMs),
    maxHoldMs: fromEnvironment("MAX_HOLD_MS", maxHoldMs),
  };
}

export function lockTranscript(path: string, settings: WriteLockSettings, signal?: AbortSignal): Promise<Lock> {
  return acquireLock(`${path}.lock`, { ...settings, signal, subject: `The session is busy: ${basename(path)}` });
}

/** Appends durably, on a fresh line, all of the entries or none. Returns the file's stamps before and after. */
export async function appendEntries(path: string, entries: readonly StoredEntry[]): Promise<[string, string]> {
  const lines = entries.map(encodeLine).join("");
  const file = await open(path, "a+");
  try {
    const before = await file.stat();
    const { buffer: last } = await file.read(Buffer.alloc(1), 0, 1, Math.max(0, before.size - 1));
    try {
      await file.appendFile(last.toString() === "\n" ? lines : `\n${lines}`);
      await file.datasync();
    } catch (error) {
      // Take back only our own half-written bytes. By path, since Windows cannot cut through an appending handle.
      await truncate(path, before.size);
      throw error;
    }
    return [stampFrom(before), stampFrom(await file.stat())];
  } finally {
    await file.close();
  }
}

export interface NewHeader {
  id: string;
  time: number;
  cwd: string;
  parentSession?: string;
  /** Why a reset started this transcript. */
  resetReason?: string;
}

/** Writes a whole new transcript, which appears complete or not at all. A string is a line to copy as it is. */
export async function createTranscript(
  path: string,
  { time, id, resetReason, ...header }: NewHeader,
  entries: Iterable<StoredEntry | string> | AsyncIterable<StoredEntry | string>,
): Promise<void> {
  const timestamp = new Date(time).toISOString();
  const tidemark = resetReason ? { resetReason } : undefined;
  async function* content(): AsyncGenerator<string> {
    let pending = encodeLine({ type: "session", version: TRANSCRIPT_VERSION, id, timestamp, ...header, tidemark });
    for await (const entry of entries) {
      pending += typeof entry === "string" ? `${entry}\n` : encodeLine(entry);
      if (pending.length < WRITE_BYTES) continue;
      yield pending;
      pending = "";
    }
    yield pending;
  }
  await replaceFile(path, content());
}

function encodeLine(entry: StoredEntry): string {
  const line = JSON.stringify(entry);
  if (Buffer.byteLength(line) > MAX_LINE_BYTES) {
    throw new GatewayError("too-large", `An entry may take ${MAX_LINE_BYTES / 2 ** 20} MB at most.`);
  }
  return `${line}\n`;
}
