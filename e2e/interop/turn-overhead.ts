// The gateway's time per turn, on transcripts of growing length whose context is the same.
// Usage: npm run script -- e2e/interop/turn-overhead.ts
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openGateway } from "../../gateway/gateway.ts";
import { assistant, filler, usage, user } from "../../gateway/testing/entries.ts";
import { chainEntries } from "../../gateway/transcript/entry.ts";
import { startModelServer } from "../support/model-server.ts";

const EXCHANGES = [20, 2000, 20_000];
const KEPT_EXCHANGES = 20;
const ROUNDS = 31;

const server = await startModelServer();
const root = mkdtempSync(join(tmpdir(), "tidemark-overhead-"));
const home = join(root, "home");
mkdirSync(home);
writeFileSync(join(home, "tidemark.json"), JSON.stringify(server.config()));
const gateway = await openGateway({ home, env: { TIDEMARK_USER_DIR: join(root, "user") } });

async function timeTurn(key: string): Promise<number> {
  const started = performance.now();
  const { outcome } = await gateway.call("chat.send", { key, text: "Go on.", wait: true });
  assert.equal(outcome?.reply, "OK");
  return performance.now() - started;
}

try {
  const reply = filler(1000);
  const sessions = [];
  for (const count of EXCHANGES) {
    const history = Array.from({ length: count }, (_, n) => [
      { ...user(`Question ${n}`), id: `q${n}` },
      assistant(reply),
    ]).flat();
    const compaction = { type: "compaction", summary: "Earlier talk.", firstKeptEntryId: `q${count - KEPT_EXCHANGES}` };
    const { key, row } = await gateway.core.writer.create(`long-${count}`, {
      entries: chainEntries(
        [...history, compaction, user("And since?"), assistant("Not much.", usage(28_000, 5))],
        null,
        Date.now(),
      ),
    });
    sessions.push({ key, megabytes: statSync(String(row.sessionFile)).size / 1e6, times: [] as number[] });
  }
  await timeTurn("warm-up");
  // Interleaved, so that the machine's other load falls on all alike.
  for (let round = 0; round < ROUNDS; round++) for (const { key, times } of sessions) times.push(await timeTurn(key));
  console.table(
    sessions.map(({ megabytes, times }) => ({
      "transcript, MB": megabytes.toFixed(1),
      "first turn, ms": times[0]?.toFixed(0),
      "median turn, ms": times.toSorted((a, b) => a - b)[ROUNDS >> 1]?.toFixed(0),
    })),
  );
} finally {
  await Promise.all([gateway.close(), server.close()]);
  rmSync(root, { recursive: true });
}
