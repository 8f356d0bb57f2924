import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { openGateway } from "../../gateway/gateway.ts";
import { sessionIdsOf } from "../../gateway/home/store/row.ts";
import { listSessionTranscripts } from "../../gateway/sessions/timeline.ts";
import type { Acknowledged } from "./victim.ts";

const VICTIM = fileURLToPath(new URL("./victim.ts", import.meta.url));
const CONFIG = { session: { maintenance: { mode: "warn", maxEntries: 1 } } };
const KINDS = ["append", "store", "reset", "cleanup", "compaction", "rotation"] as const;
const LATEST_KILL_MS = 40;

/** Kills a writer `count` times on one new home, checking it after each. Returns every write that was acknowledged. */
export async function killRepeatedly(count: number): Promise<Acknowledged[]> {
  const root = await mkdtemp(join(tmpdir(), "tidemark-kills-"));
  const home = join(root, "home");
  const NODE_COMPILE_CACHE = fileURLToPath(new URL("../../.cache/faults", import.meta.url));
  const env = { ...process.env, HOME: root, TIDEMARK_USER_DIR: join(root, "user"), NODE_COMPILE_CACHE };
  await mkdir(home);
  await writeFile(join(home, "tidemark.json"), JSON.stringify(CONFIG));
  const writes: Acknowledged[] = [];
  for (let round = 0; round < count; round++) {
    writes.push(...(await killOnce(home, env, round)));
    await checkHome(home, env, writes).catch((cause) => {
      throw new Error(`After kill ${round + 1}, in ${home}, which is kept: ${cause.message}`, { cause });
    });
  }
  await rm(root, { recursive: true });
  return writes;
}

/** The kill falls a random time after a write of each kind in turn, so that the slow kinds are under way too. */
async function killOnce(home: string, env: NodeJS.ProcessEnv, round: number): Promise<Acknowledged[]> {
  const child = spawn(process.execPath, [VICTIM, home, String(round)], { env });
  const [closed, errors] = [once(child, "close"), text(child.stderr)];
  const writes: Acknowledged[] = [];
  for await (const line of createInterface(child.stdout)) {
    const write: Acknowledged = JSON.parse(line);
    writes.push(write);
    if (write !== writes.find(({ kind }) => kind === KINDS[round % KINDS.length])) continue;
    setTimeout(() => child.kill("SIGKILL"), Math.random() * LATEST_KILL_MS);
  }
  await closed;
  assert.ok(child.killed, `The writer failed by itself in ${home}: ${await errors}`);
  return writes;
}

/** As its next user would: the home opens, takes a write at once, and gives back all that is in its Trash. */
async function checkHome(home: string, env: NodeJS.ProcessEnv, writes: readonly Acknowledged[]): Promise<void> {
  const { core, call, close } = await openGateway({ home, env });
  try {
    assert.deepEqual((await call("home.status", {})).problems, []);
    await core.ownership.claim();
    for (const { id } of await call("trash.list", {})) await call("trash.restore", { id });
    for (const key of new Set(writes.map((write) => write.key))) {
      if (!key) continue;
      const session = await core.sessions.get(key);
      const stops = await listSessionTranscripts(core.sessions, session);
      const trees = await Promise.all(stops.map(({ transcript }) => transcript.whole()));
      for (const write of writes.filter((other) => other.key === key)) {
        const lost = `Lost: ${JSON.stringify(write)}`;
        if (write.kind === "store") assert.ok(Number(session.row[write.field]) >= write.value, lost);
        if (write.kind === "reset") assert.ok(sessionIdsOf(session.row).includes(write.sessionId), lost);
        if ("entryId" in write)
          assert.ok(
            trees.some((tree) => tree.find(write.entryId)),
            lost,
          );
      }
    }
  } finally {
    await close();
  }
}
