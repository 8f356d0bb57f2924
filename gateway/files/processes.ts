import { readFileSync } from "node:fs";
import { hasCode } from "./errors.ts";

/** When a process started, in the kernel's ticks, where /proc tells. It sets a process apart from a reuse of its id. */
export function startTimeOf(pid: number): number | undefined {
  const started = statusFields(pid)?.[19];
  return started === undefined ? undefined : Number(started);
}

export function isAlive(pid: number, startTime?: number): boolean {
  if (!Number.isInteger(pid) || pid <= 0) return false;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (!hasCode(error, "EPERM")) return false;
  }
  if (statusFields(pid)?.[0] === "Z") return false;
  return startTime === undefined || (startTimeOf(pid) ?? startTime) === startTime;
}

/** The fields after the command name, which may itself hold spaces and brackets. */
function statusFields(pid: number): string[] | undefined {
  try {
    const status = readFileSync(`/proc/${pid}/stat`, "utf8");
    return status.slice(status.lastIndexOf(")") + 2).split(" ");
  } catch {
    return undefined;
  }
}
