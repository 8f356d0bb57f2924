import { randomUUID } from "node:crypto";
import { appendFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { expect, test } from "vitest";
import type { Gateway } from "../../gateway.ts";
import { DAY } from "../../shared/units.ts";
import { AgedHome, resetName } from "../../testing/aged-home.ts";

async function cleanUp({ call }: Gateway) {
  const { items } = await call("cleanup.run", { enforce: true });
  return items.map(({ rule, key, title }) => `${rule} ${key?.replace("agent:main:", "") ?? title}`);
}

function writeRows(home: AgedHome, count: number, prefix: string, fields: object = {}) {
  const rows = Array.from({ length: count }, (_, index) => [
    `agent:main:${prefix}${index}`,
    { sessionId: randomUUID(), updatedAt: Date.now() - 100_000 + index, ...fields },
  ]);
  home.write("agents/main/sessions/sessions.json", JSON.stringify({ ...home.rows(), ...Object.fromEntries(rows) }));
}

test("what is protected survives its age, with its earlier transcripts", async () => {
  const home = new AgedHome();
  const kept = {
    main: {},
    pinned: { pinnedAt: 1 },
    archived: { archivedAt: 1 },
    running: { status: "running" },
    busy: {},
    locked: {},
    "slack:channel:c": {},
    "x:thread:1": {},
    room: { chatType: "room" },
    typed: { chatType: " Group " },
    ticked: { pinnedAt: true as never },
    seconds: { updatedAt: Math.round(Date.now() / 1000) },
    undated: { updatedAt: undefined },
  };
  for (const [index, [name, fields]] of Object.entries(kept).entries()) {
    home.add(name, 45, { ...fields, usageFamilySessionIds: [`old${index}`] });
    home.addFile(resetName(`old${index}`, 50), 50);
    home.addFile(`old${index}.trajectory.jsonl`, 50);
  }
  home.addFile("locked.jsonl.lock", 0, JSON.stringify({ pid: process.ppid }));
  const files = home.files();
  home.add("plain", 45);
  home.add("cron:job", 45, { chatType: "group" });
  const gateway = await home.open();
  expect(await gateway.core.queues.run("agent:main:busy", () => cleanUp(gateway))).toEqual([
    "age plain",
    "age cron:job",
  ]);
  expect(home.files()).toEqual(files);
});

test("a limit on reset archives spares those of pinned, archived and busy sessions", async () => {
  const home = new AgedHome({ resetArchiveRetention: "10d" });
  const sessions = { pinned: { pinnedAt: 1 }, archived: { archivedAt: 1 }, busy: {}, plain: {} };
  const archives = Object.entries(sessions).map(([name, fields]) => {
    home.add(name, 1, { ...fields, usageFamilySessionIds: [`${name}0`] });
    return basename(home.addFile(resetName(`${name}0`, 50), 50));
  });
  const gateway = await home.open();
  const removed = await gateway.core.queues.run("agent:main:busy", () => cleanUp(gateway));
  expect(removed).toEqual([`reset-archive ${archives[3]}`]);
});

test("beside a damaged store, no file is even previewed for removal", async () => {
  const home = new AgedHome({ resetArchiveRetention: "10d" });
  home.addFile(resetName("old", 50), 50);
  writeFileSync(home.storePath(), "{");
  const preview = await (await home.open()).call("cleanup.preview", {});
  expect(preview).toMatchObject({ items: [], notes: [expect.stringContaining("is damaged")] });
});

test("archived sessions push no other over the cap, and automated ones go first", async () => {
  const home = new AgedHome();
  for (const name of ["a", "b", "c"]) home.add(name, 5);
  writeRows(home, 500, "archived", { archivedAt: 1 });
  const gateway = await home.open();
  expect(await cleanUp(gateway)).toEqual([]);
  writeRows(home, 499, "hook:");
  expect(await cleanUp(gateway)).toEqual(["cap hook:0", "cap hook:1"]);
});

test("model checks go only under pressure, and a job's runs after a day", async () => {
  const home = new AgedHome({ maxEntries: 4 });
  const probe = `explicit:model-run-${randomUUID()}`;
  for (const name of [probe, "explicit:model-run-mine", "cron:j", "cron:j:run:1"]) home.add(name, 2);
  const gateway = await home.open();
  expect(await cleanUp(gateway)).toEqual(["cron-run cron:j:run:1"]);
  home.add("a", 9);
  home.add(`explicit:model-run-${randomUUID()}`, 0.9);
  expect(await cleanUp(gateway)).toEqual([`model-run ${probe}`]);
});

test("old unreferenced files go; ancestors, a person's reset archives and strangers' files stay", async () => {
  const home = new AgedHome();
  const [person, job] = [resetName("person", 90), resetName("job", 40)];
  for (const name of ["orphan.jsonl", "orphan.trajectory.jsonl", "parent.jsonl", "notes.txt", person, job])
    home.addFile(name, 40);
  home.addFile("fresh.jsonl", 1);
  home.addFork("child", "parent.jsonl", 1);
  home.add("hook:h", 1, { usageFamilySessionIds: ["job"] });
  const gateway = await home.open();
  expect((await cleanUp(gateway)).sort()).toEqual([
    `reset-archive ${job}`,
    "unreferenced orphan.jsonl",
    "unreferenced orphan.trajectory.jsonl",
  ]);
  await gateway.call("settings.set", {
    changes: [{ path: ["session", "maintenance", "resetArchiveRetention"], value: "60d" }],
  });
  expect(await cleanUp(gateway)).toEqual([`reset-archive ${person}`]);
});

test("the disk limit takes spare files, then the oldest sessions, and stops at the high-water mark", async () => {
  const home = new AgedHome({ maxDiskBytes: 45_000, highWaterBytes: 35_000 });
  for (const [index, name] of ["main", "a", "b", "c"].entries())
    appendFileSync(home.add(name, 9 - index), " ".repeat(10_000));
  home.addFile("orphan.jsonl", 1, " ".repeat(10_000));
  let now = Date.now();
  const gateway = await home.open({ now: () => now });
  expect(await cleanUp(gateway)).toEqual(["disk orphan.jsonl", "disk a"]);
  expect(await cleanUp(gateway)).toEqual([]);
  now += 2 * DAY;
  await cleanUp(gateway);
  expect(await gateway.call("trash.list", {})).toEqual([]);
  expect(home.names()).toEqual(["main", "b", "c"]);
});

test("with no high-water mark, it stops at 80% of the limit", async () => {
  const home = new AgedHome({ maxDiskBytes: 100_000 });
  home.add("main", 1);
  for (let index = 0; index < 11; index++) home.addFile(`o${index}.jsonl`, 20 - index, " ".repeat(9900));
  expect(await cleanUp(await home.open())).toEqual(["disk o0.jsonl", "disk o1.jsonl", "disk o2.jsonl"]);
});

test("an old checkpoint file goes, unless a row refers to it", async () => {
  const home = new AgedHome();
  const [kept, spare] = [0, 1].map(() => `notes.checkpoint.${randomUUID()}.jsonl`);
  const [sessionFile] = [kept, spare].map((name) => home.addFile(name, 40));
  const sides = { preCompaction: { sessionId: "notes", sessionFile }, postCompaction: { sessionId: "notes" } };
  home.add("notes", 1, { compactionCheckpoints: [{ checkpointId: "c", ...sides }] });
  expect(await cleanUp(await home.open())).toEqual([`unreferenced ${spare}`]);
});

test("with resetArchiveRetention false, not even an automated session's archives or Trash expire", async () => {
  const home = new AgedHome({ resetArchiveRetention: false, pruneAfter: "5d" });
  home.addFile(resetName("job", 400), 400);
  home.add("hook:kept", 1, { usageFamilySessionIds: ["job"] });
  let now = Date.now();
  const gateway = await home.open({ now: () => now });
  expect(await cleanUp(gateway)).toEqual([]);
  now += 6 * DAY;
  expect(await cleanUp(gateway)).toEqual(["age hook:kept"]);
  now += 3650 * DAY;
  expect(await cleanUp(gateway)).toEqual([]);
});

test("a preview changes nothing, and applying it skips what has changed and adds nothing", async () => {
  const home = new AgedHome({ mode: "warn" });
  const [, , written] = ["stale", "pinned", "written", "forked"].map((name) => home.add(name, 40));
  home.addFile("adopted.jsonl", 40);
  const before = home.snapshot();
  const { call } = await home.open({ resident: true });
  const { planId, items } = await call("cleanup.preview", {});
  expect((await call("cleanup.run", {})).items).toEqual(items);
  await call("storage.usage", {});
  await call("doctor.run", {});
  expect(home.snapshot()).toEqual(before);

  await call("sessions.patch", { key: "pinned", pinned: true });
  appendFileSync(written as string, "\n");
  home.addFork("child", "forked.jsonl", 0);
  home.addFork("adopter", "adopted.jsonl", 0);
  home.add("unseen", 40);
  const applied = await call("cleanup.apply", { planId });
  expect(applied.items.map(({ key }) => key)).toEqual(["agent:main:stale", "agent:main:forked"]);
  expect(applied.skipped).toHaveLength(3);
  expect(home.files().join()).toBe(
    "adopted.jsonl,adopter.jsonl,child.jsonl,forked.jsonl,pinned.jsonl,unseen.jsonl,written.jsonl",
  );
  await expect(call("cleanup.apply", { planId })).rejects.toMatchObject({ code: "conflict" });
});

test("stores that share a folder spare each other's transcripts, and other programs' files", async () => {
  const home = new AgedHome();
  home.write(
    "tidemark.json",
    JSON.stringify({ session: { store: "data/{agentId}.json" }, agents: { list: [{ id: "a" }, { id: "b" }] } }),
  );
  home.write("data/a.json", "{}");
  home.write("data/b.json", JSON.stringify({ "agent:b:main": { sessionId: "b1" } }));
  for (const name of ["b1", "orphan"]) home.write(`data/${name}.jsonl`, '{"type":"session"}\n');
  home.write("data/prices.jsonl", '{"price":1}\n');
  expect(await cleanUp(await home.open({ now: () => Date.now() + 99 * DAY }))).toEqual(["unreferenced orphan.jsonl"]);
});

test.each([
  { whose: "ours", created: true, maintenance: {}, rows: 549, left: 550 },
  { whose: "ours", created: true, maintenance: {}, rows: 550, left: 501 },
  { whose: "ours, set to warn", created: true, maintenance: { mode: "warn" }, rows: 550, left: 551 },
  { whose: "another's", created: false, maintenance: {}, rows: 550, left: 551 },
  { whose: "another's, when asked", created: false, maintenance: { mode: "enforce" }, rows: 550, left: 501 },
])("in a home that is $whose, a write beside $rows rows leaves $left", async ({ created, maintenance, rows, left }) => {
  const home = new AgedHome(maintenance);
  home.write("tidemark/home.json", JSON.stringify({ formatVersion: 1, created }));
  writeFileSync(`${home.path}/openclaw.json`, '{session: {maintenance: {mode: "enforce"}}}');
  writeRows(home, rows, "hook:");
  const reader = await home.open({ resident: true });
  await reader.call("sessions.list", {});
  await reader.close();
  expect(home.names()).toHaveLength(rows);
  const writer = await home.open();
  await writer.core.writer.create("agent:main:main");
  await writer.close();
  expect(home.names()).toHaveLength(left);
});

test("an automatic cleanup announces the user's sessions that it moves, and spares one just unpinned", async () => {
  const home = new AgedHome({ mode: "enforce" });
  for (const name of ["main", "stale", "hook:h"]) home.add(name, 40);
  home.add("unpinned", 40, { pinnedAt: 1 });
  const { call, subscribe } = await home.open({ resident: true });
  const counts: number[] = [];
  subscribe((event) => event.type === "cleanup.moved" && counts.push(event.count));
  await call("sessions.patch", { key: "unpinned", pinned: false });
  await call("sessions.patch", { key: "main", label: "Home" });
  await expect.poll(() => counts).toEqual([1]);
  expect(home.names()).toEqual(["main", "unpinned"]);
});
