import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../contract/errors.ts";
import type { AgentProtection, ProtectionRun } from "../contract/protect.ts";
import { ignoreMissing } from "../files/errors.ts";
import { statIfPresent } from "../files/stamp.ts";
import type { Protector } from "./protector.ts";
import { decodeRuns, RUNS } from "./runtime/evidence.ts";
import { SESSIONS } from "./runtime/files.ts";

const RECENT_SESSIONS = 30;

/** An agent counts as protected only once our code has run inside it. */
export async function describeProtection(protector: Protector): Promise<AgentProtection> {
  const { id, name, folder } = protector;
  try {
    const { found, installed, action } = await protector.inspect();
    if (!installed) return { id, name, found, state: "off", detail: action };
    const runs = await readRecentRuns(join(folder, SESSIONS));
    const lastRun = runs.at(-1);
    const [lastDelivery, lastFailure] = [runs.findLast(({ text }) => text), runs.findLast(({ error }) => error)];
    const known = { id, name, found, lastRun, lastDelivery, lastFailure };
    if (action) return { ...known, state: "needs-action", detail: action };
    if (!lastRun) return { ...known, state: "waiting", detail: `It is installed, and ${name} has not run it yet.` };
    if (!lastRun.error) return { ...known, state: "protected" };
    return { ...known, state: "failing", detail: `${name} went on without it. ${lastRun.error}` };
  } catch (error) {
    // One program's unreadable settings must not hide the others.
    return { id, name, found: true, state: statIfPresent(folder) ? "failing" : "off", detail: messageOf(error) };
  }
}

/** Oldest first. */
async function readRecentRuns(folder: string): Promise<ProtectionRun[]> {
  const names = (await readdir(folder).catch(ignoreMissing)) ?? [];
  const files = names
    .filter((name) => name.endsWith(`.${RUNS}.json`))
    .map((name) => ({ path: join(folder, name), time: statIfPresent(join(folder, name))?.mtimeMs ?? 0 }))
    .sort((a, b) => b.time - a.time)
    .slice(0, RECENT_SESSIONS);
  const texts = await Promise.all(files.map(({ path }) => readFile(path, "utf8").catch(ignoreMissing)));
  return texts.flatMap(decodeRuns).sort((a, b) => a.time - b.time);
}
