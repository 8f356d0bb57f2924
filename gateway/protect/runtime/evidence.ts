import { appendFileSync, closeSync, openSync, readdirSync, readSync, rmSync, utimesSync, writeSync } from "node:fs";
import { join } from "node:path";
import type { ProtectionRun } from "../../contract/protect.ts";
import { statIfPresent } from "../../files/stamp.ts";
import { parseRecord } from "../../shared/json.ts";
import { locateSessionFile, readIfPresent, SESSIONS, saveSessionText } from "./files.ts";

export const RUNS = "runs";
const MAX_RUNS = 20;
/** Old runs are dropped only once their file is this large. */
const MAX_BYTES = 2 ** 21;
/** Our files quote the user, so they should not long outlast a session that its program has deleted. */
const KEEP_MS = 30 * 86_400_000;

/** The latest, oldest first. */
export function decodeRuns(text = ""): ProtectionRun[] {
  const runs = text.split("\n").slice(-MAX_RUNS).map(parseRecord) as (ProtectionRun | undefined)[];
  return runs.filter(
    (run): run is ProtectionRun =>
      typeof run?.time === "number" && typeof run.text === "string" && Array.isArray(run.rules),
  );
}

export function readRuns(folder: string, key: string): ProtectionRun[] {
  return decodeRuns(readIfPresent(locateSessionFile(folder, key, RUNS)));
}

export function recordRun(folder: string, run: ProtectionRun): void {
  const [file, sessions] = [locateSessionFile(folder, run.key, RUNS), join(folder, SESSIONS)];
  const line = `\n${JSON.stringify(run)}`;
  const size = statIfPresent(file)?.size;
  if (size === undefined || size > MAX_BYTES) {
    saveSessionText(file, (readIfPresent(file) ?? "").split("\n").slice(-MAX_RUNS).join("\n") + line);
    removeOldFiles(sessions, run.time - KEEP_MS);
    return;
  }
  if (!(run.occasion === "turn" && renewLastRun(file, size, Buffer.from(line)))) appendFileSync(file, line);
  // The window watches only the folder.
  utimesSync(sessions, new Date(), new Date());
}

/** Of turns in a row that changed nothing only the last counts, so it takes the place of the one before. */
function renewLastRun(file: string, size: number, line: Buffer): boolean {
  if (size < line.length) return false;
  const [last, afterTime] = [Buffer.alloc(line.length), line.indexOf(",")];
  const handle = openSync(file, "r+");
  try {
    readSync(handle, last, 0, line.length, size - line.length);
    const isSame = last.subarray(afterTime).equals(line.subarray(afterTime));
    if (isSame) writeSync(handle, line, 0, afterTime, size - line.length);
    return isSame;
  } finally {
    closeSync(handle);
  }
}

function removeOldFiles(folder: string, before: number): void {
  for (const path of readdirSync(folder).map((name) => join(folder, name)))
    if ((statIfPresent(path)?.mtimeMs ?? before) < before) rmSync(path, { force: true });
}
