import { appendFileSync, readdirSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import type { ProtectionRun } from "../../contract/protect.ts";
import { statIfPresent } from "../../files/stamp.ts";
import { parseRecord } from "../../shared/json.ts";
import { locateSessionFile, readIfPresent, SESSIONS, saveSessionText } from "./files.ts";

export const RUNS = "runs";
const MAX_RUNS = 20;
/** Runs are only appended, which needs no reading, until their file is this large. */
const MAX_BYTES = 2 ** 21;
/** Our files quote the user, so they should not long outlast a session that its program has deleted. */
const KEEP_MS = 30 * 86_400_000;

/** The latest, oldest first. Of runs in a row that changed nothing, only the last counts. */
export function decodeRuns(text = ""): ProtectionRun[] {
  const runs: ProtectionRun[] = [];
  for (const line of text.split("\n").reverse()) {
    const run = parseRecord(line) as ProtectionRun | undefined;
    if (typeof run?.time !== "number" || typeof run.text !== "string" || !Array.isArray(run.rules)) continue;
    const [next] = runs;
    const isRepeated = run.occasion === "turn" && next?.occasion === "turn" && run.text === next.text;
    if (!(isRepeated && run.error === next.error) && runs.unshift(run) === MAX_RUNS) break;
  }
  return runs;
}

export function readRuns(folder: string, key: string): ProtectionRun[] {
  return decodeRuns(readIfPresent(locateSessionFile(folder, key, RUNS)));
}

export function recordRun(folder: string, run: ProtectionRun): void {
  const [file, sessions] = [locateSessionFile(folder, run.key, RUNS), join(folder, SESSIONS)];
  const encode = (runs: ProtectionRun[]): string => runs.map((each) => `\n${JSON.stringify(each)}`).join("");
  const size = statIfPresent(file)?.size;
  if (size === undefined || size > MAX_BYTES) {
    saveSessionText(file, encode([...readRuns(folder, run.key), run]));
    removeOldFiles(sessions, run.time - KEEP_MS);
    return;
  }
  appendFileSync(file, encode([run]));
  // The window watches only the folder.
  utimesSync(sessions, new Date(), new Date());
}

function removeOldFiles(folder: string, before: number): void {
  for (const path of readdirSync(folder).map((name) => join(folder, name)))
    if ((statIfPresent(path)?.mtimeMs ?? before) < before) rmSync(path, { force: true });
}
