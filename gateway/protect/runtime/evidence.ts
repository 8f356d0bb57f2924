import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { ProtectionRun } from "../../contract/protect.ts";
import { statIfPresent } from "../../files/stamp.ts";
import { asArray, isRecord, parseRecord } from "../../shared/json.ts";
import { locateSessionFile, readIfPresent, SESSIONS, saveSessionFile } from "./files.ts";

export const RUNS = "runs";
const MAX_RUNS = 20;
/** Our files quote the user, so they should not long outlast a session that its program has deleted. */
const KEEP_MS = 30 * 86_400_000;

export function decodeRuns(text: string | undefined): ProtectionRun[] {
  const isRun = (run: unknown): run is ProtectionRun =>
    isRecord(run) && typeof run.time === "number" && typeof run.text === "string" && Array.isArray(run.rules);
  return asArray(parseRecord(text ?? "")?.runs).filter(isRun);
}

/** Oldest first. */
export function readRuns(folder: string, key: string): ProtectionRun[] {
  return decodeRuns(readIfPresent(locateSessionFile(folder, key, RUNS)));
}

/** Of runs in a row that changed nothing, only the last is kept. */
export function recordRun(folder: string, run: ProtectionRun): void {
  const runs = readRuns(folder, run.key);
  const isFirst = runs.length === 0;
  const last = runs.at(-1);
  if (last?.occasion === "turn" && run.occasion === "turn" && last.text === run.text && last.error === run.error)
    runs.pop();
  saveSessionFile(locateSessionFile(folder, run.key, RUNS), { runs: [...runs, run].slice(-MAX_RUNS) });
  if (isFirst) removeOldFiles(join(folder, SESSIONS), run.time - KEEP_MS);
}

function removeOldFiles(folder: string, before: number): void {
  for (const path of readdirSync(folder).map((name) => join(folder, name)))
    if ((statIfPresent(path)?.mtimeMs ?? before) < before) rmSync(path, { force: true });
}
