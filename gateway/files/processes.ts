import { readFileSync } from "node:fs";
import { hasCode } from "./errors.ts";

/** When a process started, in the kernel's ticks, where /proc tells. It sets a process apart from a reuse of its id. */
export function readStartTicks(pid: number): number | undefined {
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
  return startTime === undefined || (readStartTicks(pid) ?? startTime) === startTime;
}

/** When a process started by the clock, for systems with no /proc. It starts a program, so ask seldom. */
export async function queryLaunchTime(pid: number): Promise<number | undefined> {
  const { execFile } = await import("node:child_process");
  const { program, args, options, parse } = launchTimeQuery(pid);
  return new Promise((resolve) => execFile(program, args, options, (_error, output) => resolve(parse(output))));
}

/** As `queryLaunchTime`, for a check that cannot wait for a promise. */
export function readLaunchTimeNow(pid: number): number | undefined {
  const { program, args, options, parse } = launchTimeQuery(pid);
  return parse(String(process.getBuiltinModule("node:child_process").spawnSync(program, args, options).stdout ?? ""));
}

interface LaunchTimeQuery {
  program: string;
  args: string[];
  options: { env: NodeJS.ProcessEnv; timeout: number; windowsHide: boolean };
  parse(output: string): number | undefined;
}

function launchTimeQuery(pid: number): LaunchTimeQuery {
  // Get-Process is denied the start of a system process, which is what a reused id often is.
  const script = `(Get-CimInstance Win32_Process -Filter 'ProcessId=${pid}').CreationDate.ToUniversalTime().ToString('r')`;
  const [program, args, zone] =
    process.platform === "win32"
      ? [
          `${process.env.SystemRoot}\\System32\\WindowsPowerShell\\v1.0\\powershell.exe`,
          ["-NoProfile", "-Command", script],
          "",
        ]
      : ["/bin/ps", ["-o", "lstart=", "-p", String(pid)], " GMT"];
  const options = { env: { ...process.env, LC_ALL: "C", TZ: "UTC0" }, timeout: 10_000, windowsHide: true };
  return { program, args, options, parse: (output) => Date.parse(output.trim() + zone) || undefined };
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
