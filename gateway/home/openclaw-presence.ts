import { createHash } from "node:crypto";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readJsonFile } from "../files/json-file.ts";
import { isAlive } from "../files/processes.ts";
import { asNumber } from "../json.ts";

export interface RunningOpenClaw {
  pid: number;
  port?: number;
}

/** The OpenClaw gateway that runs on a home, found by its lock. That is named after the config's path, so pass each spelling. */
export function findOpenClaw(configPaths: readonly string[]): RunningOpenClaw | undefined {
  const folder = join(tmpdir(), process.getuid ? `openclaw-${process.getuid()}` : "openclaw");
  for (const configPath of configPaths) {
    const hash = createHash("sha256").update(configPath).digest("hex").slice(0, 8);
    const lock = readJsonFile(join(folder, `gateway.${hash}.lock`));
    const pid = asNumber(lock?.pid);
    if (pid !== undefined && isAlive(pid, asNumber(lock?.startTime))) return { pid, port: asNumber(lock?.port) };
  }
  return undefined;
}
