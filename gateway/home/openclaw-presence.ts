import { tmpdir } from "node:os";
import { join } from "node:path";
import { readJsonFile } from "../files/json-file.ts";
import { realPathOf } from "../files/paths.ts";
import { isAlive } from "../files/processes.ts";
import { shortHash } from "../files/short-hash.ts";
import { asNumber, asString } from "../json.ts";

export interface RunningOpenClaw {
  pid: number;
  port?: number;
}

/**
 * The OpenClaw gateway that runs on a home, found by its lock. 2026.9 keeps that inside the home. 2026.7 keeps it in
 * the temporary folder, named after the config's path, so pass each spelling of that.
 */
export function findOpenClaw(home: string, configPaths: readonly string[]): RunningOpenClaw | undefined {
  const folder = process.getuid ? `openclaw-${process.getuid()}` : "openclaw";
  const locks = configPaths.map((configPath) => join(tmpdir(), folder, `gateway.${shortHash(configPath, 8)}.lock`));
  for (const path of [join(home, "tmp", folder, "gateway.state.lock"), ...locks]) {
    const lock = readJsonFile(path);
    const pid = asNumber(lock?.pid);
    if (pid === undefined || !isAlive(pid, asNumber(lock?.startTime))) continue;
    // A copy of a home holds a copy of the original's lock.
    if (realPathOf(asString(lock?.stateDir) ?? home) === home) return { pid, port: asNumber(lock?.port) };
  }
  return undefined;
}
