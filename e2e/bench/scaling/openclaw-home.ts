import assert from "node:assert/strict";
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { user } from "../../../gateway/testing/entries.ts";
import { TestDatabase } from "../../../gateway/testing/openclaw-database.ts";
import { gatewayLock, TOKEN } from "../../support/openclaw-stand-in.ts";
import { keyOf } from "../data/homes.ts";
import { type Calls, type RunCommand, thrice } from "./timings.ts";

const key = keyOf(0);
const DELETED_EVERY = 10;

/** A home in OpenClaw's database, whose gateway listens on `port`. Its first session holds the entries of `file`. */
export function writeOpenClawHome(home: string, sessions: number, file: string, port: number): void {
  const database = new TestDatabase(home);
  const [_header, ...lines] = readFileSync(file, "utf8").trimEnd().split("\n");
  database.sql.exec("BEGIN");
  for (let index = 0; index < sessions; index++) {
    const entries = index === 0 ? lines.map((line) => JSON.parse(line)) : [user("Anything else?")];
    database.addSession(keyOf(index), `session-${index}`, entries);
    if (index % DELETED_EVERY === 1) database.delete(keyOf(index), `session-${index}`);
  }
  database.sql.exec("COMMIT");
  database.sql.close();
  writeFileSync(join(home, "openclaw.json"), JSON.stringify({ gateway: { auth: { token: TOKEN } } }));
  const [lock, text] = gatewayLock(port, realpathSync.native(home));
  mkdirSync(dirname(join(home, lock)), { recursive: true });
  writeFileSync(join(home, lock), text);
}

export async function tourOpenClawMethods({ fixed, whole }: Calls): Promise<void> {
  await thrice(async () => {
    assert.equal((await fixed("openclaw.connect", {})).connection, "connected");
    assert.equal((await fixed("openclaw.status", {})).reads, "database");
    await fixed("openclaw.jobs", {});
    await fixed("openclaw.disconnect", {});
  });
  assert.ok((await whole("openclaw.deleted", {})).length > 0);
  for (const method of ["openclaw.continue", "sources.continue"] as const) await whole(method, { key });
}

export async function tourOpenClawCommands(run: RunCommand): Promise<void> {
  for (const verb of ["connect", "status", "deleted", "disconnect"]) await run(`openclaw ${verb}`);
  for (const name of ["openclaw continue", "sources continue"]) await run(name, key);
}
