/** Writes to a home in every way at once until it is killed, and prints each write as soon as it is acknowledged. */
import { writeSync } from "node:fs";
import { openGateway } from "../../gateway/gateway.ts";
import { assistant, filler, user } from "../../gateway/testing/entries.ts";

export type Acknowledged =
  | { kind: "append" | "compaction" | "rotation"; key: string; entryId: string }
  | { kind: "store"; key: string; field: string; value: number }
  | { kind: "reset"; key: string; sessionId: string }
  | { kind: "cleanup"; key?: undefined };

const [home = "", round = ""] = process.argv.slice(2);
const { core, call } = await openGateway({ home });

function acknowledge(write: Acknowledged): void {
  writeSync(1, `${JSON.stringify(write)}\n`);
}

async function say(key: string, words = 20): Promise<void> {
  const entries = await core.writer.append(key, [user(filler(words)), assistant(filler(words))]);
  for (const { id } of entries) acknowledge({ kind: "append", key, entryId: id });
}

async function repeat(name: string, step: (key: string, count: number) => Promise<void>): Promise<never> {
  const key = `agent:main:${name}`;
  if (!(await core.sessions.find(key))) await core.writer.create(key, {}, { pinnedAt: 1 });
  for (let count = 0; ; count++) await step(key, count);
}

await Promise.all([
  // Now and then long enough to take several system calls.
  repeat("append", (key, count) => say(key, count % 50 === 9 ? 60_000 : 20)),
  repeat("store", async (key, value) => {
    const field = `round${round}`;
    await core.writer.update(key, () => ({ [field]: value }));
    acknowledge({ kind: "store", key, field, value });
  }),
  repeat("compact", async (key, count) => {
    const rotates = (count + Number(round)) % 2 === 0;
    const path = ["agents", "defaults", "compaction", "truncateAfterCompaction"];
    await call("settings.set", { changes: [{ path, value: rotates }] });
    const reply = await core.writer.append(key, [user("Go on."), assistant(filler(6000, count))]);
    for (const { id } of reply) acknowledge({ kind: "append", key, entryId: id });
    const { entryId } = await call("compaction.run", { key, useModel: false });
    acknowledge({ kind: rotates ? "rotation" : "compaction", key, entryId: entryId as string });
  }),
  repeat("reset", async (key) => {
    await say(key);
    acknowledge({ kind: "reset", key, sessionId: (await call("sessions.reset", { key })).sessionId });
  }),
  repeat("cleanup", async (prefix, count) => {
    const { key } = await core.writer.create(`${prefix}-${round}-${count}`);
    await say(key);
    if (count % 2) await call("trash.restore", { id: (await call("sessions.delete", { key })).id });
    await call("cleanup.run", { enforce: true });
    acknowledge({ kind: "cleanup" });
  }),
]);
