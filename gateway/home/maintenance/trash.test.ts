import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, linkSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DAY } from "../../shared/units.ts";
import { AgedHome, resetName } from "../../testing/aged-home.ts";
import { user } from "../../testing/entries.ts";

test("Delete and restore give back the row and every file, also in a home that has moved", async () => {
  const home = new AgedHome();
  home.add("notes", 1, { odd: [1], pinnedAt: 3, usageFamilySessionIds: ["old"] });
  for (const name of [resetName("old", 2), "notes.trajectory.jsonl"]) home.addFile(name, 2);
  appendFileSync(home.storePath(), "\n");
  const [rows, files] = [home.rows(), home.snapshot(join(home.path, "agents"))];
  const first = await home.open();
  await first.call("sessions.delete", { key: "NOTES" });
  expect([home.names(), home.files()]).toEqual([[], []]);
  await first.close();
  renameSync(home.path, `${home.path}-moved`);
  const { call } = await home.open({ home: `${home.path}-moved` });
  expect(await call("trash.restore", { id: "notes" })).toMatchObject({ key: "agent:main:notes" });
  expect(await call("trash.list", {})).toEqual([]);
  renameSync(`${home.path}-moved`, home.path);
  expect([home.rows(), home.snapshot(join(home.path, "agents"))]).toEqual([rows, files]);
});

test("a transcript that a fork needs stays, and its session can be restored after the fork is erased", async () => {
  const home = new AgedHome();
  const file = home.add("parent", 1);
  home.addFork("child", "parent.jsonl", 1);
  const { call } = await home.open();
  await call("sessions.delete", { key: "parent" });
  expect(home.files()).toEqual(["child.jsonl", "parent.jsonl"]);
  await call("trash.erase", { ids: [(await call("sessions.delete", { key: "child" })).id] });
  expect(home.files()).toEqual([]);
  await call("trash.restore", { id: "parent" });
  expect(readFileSync(file, "utf8")).toContain("In parent");
});

test("a restore overwrites neither the key nor the file that has taken its place", async () => {
  const home = new AgedHome();
  const file = home.add("notes", 1, { label: "Notes" });
  const { call } = await home.open();
  await call("sessions.delete", { key: "notes" });
  home.add("notes", 0, { sessionId: "new", label: "Notes" });
  writeFileSync(file, "newer");
  const { key = "" } = await call("trash.restore", { id: "notes" });
  expect(home.rows()).toMatchObject({ "agent:main:notes": { sessionId: "new" }, [key]: { label: "Notes (restored)" } });
  expect(readFileSync(file, "utf8")).toBe("newer");
  expect(await call("sessions.timeline", { key })).toHaveLength(2);
});

test("by default only what no person took part in ever expires from the Trash", async () => {
  const home = new AgedHome();
  for (const name of ["mine", "hook:h", "acp:editor"]) home.add(name, 40);
  home.addSession("agent:main:cron:j", [user("Why?", { tidemark: { origin: "person" } })], { updatedAt: 1 });
  home.addFile(resetName("person", 40), 40);
  home.addFork("subagent:s", "person.jsonl", 40);
  let now = Date.now();
  const { call } = await home.open({ now: () => now });
  await call("cleanup.run", {});
  now += 3650 * DAY;
  expect((await call("cleanup.run", {})).items).toMatchObject([{ action: "erase", key: "agent:main:hook:h" }]);
  await call("trash.restore", { id: "mine" });
  expect((await call("cleanup.run", {})).items).toEqual([]);
  expect(await call("trash.list", {})).toHaveLength(3);
});

test("a person's session expires from the Trash once resetArchiveRetention is set", async () => {
  const home = new AgedHome({ resetArchiveRetention: "60d" });
  home.add("mine", 1);
  let now = Date.now();
  const { call } = await home.open({ now: () => now });
  await call("sessions.delete", { key: "mine" });
  now += 59 * DAY;
  expect((await call("cleanup.run", {})).items).toEqual([]);
  now += 2 * DAY;
  expect((await call("cleanup.run", {})).items).toMatchObject([{ action: "erase", key: "agent:main:mine" }]);
});

test("deleting an agent empties its folder into the Trash, from which it comes back", async () => {
  const home = new AgedHome();
  home.write("tidemark.json", JSON.stringify({ agents: { list: [{ id: "main" }, { id: "work" }] } }));
  home.addSession("agent:work:main", [user("hello")]);
  home.write("agents/work/sessions/orphan.jsonl", "{}\n");
  const { call } = await home.open();
  await expect(call("agents.delete", { agentId: "main" })).rejects.toThrow("default agent");
  await expect(call("sessions.delete", { key: "agent:work:main" })).rejects.toThrow("main session");
  expect(await call("agents.delete", { agentId: "Work" })).toMatchObject({ sessionCount: 1, fileCount: 2 });
  expect((await call("home.status", {})).agents).toMatchObject([{ id: "main" }]);
  await call("trash.restore", { id: "agent:work:main" });
  expect(Object.keys(home.rows("work"))).toEqual(["agent:work:main"]);
});

test("doctor finds each kind of trouble, and fixes only what loses nothing", async () => {
  const home = new AgedHome({ rotateBytes: "10mb", maxEntries: 9 });
  const config = home.write("openclaw.json", "{session: {parentForkMaxTokens: 5}}");
  const torn = home.add("torn", 1);
  appendFileSync(torn, '{"type":');
  home.add("missing", 1, { sessionFile: "gone.jsonl" });
  renameSync(join(torn, "../missing.jsonl"), join(torn, "../orphan.jsonl"));
  const lock = home.addFile("torn.jsonl.lock", 1, '{"pid": 0}');
  const { call } = await home.open();
  const { ok, findings } = await call("doctor.run", { fix: true });
  expect(ok).toBe(false);
  expect(findings.map(({ kind, fixed }) => `${kind} ${fixed}`).sort()).toEqual([
    "legacy-key false",
    "legacy-key true",
    "lock true",
    "missing false",
    "orphan false",
    "transcript false",
  ]);
  expect(JSON.parse(readFileSync(join(home.path, "tidemark.json"), "utf8"))).toEqual({
    session: { maintenance: { maxEntries: 9 } },
  });
  expect([existsSync(lock), readFileSync(config, "utf8")]).toEqual([false, "{session: {parentForkMaxTokens: 5}}"]);
  expect(readFileSync(torn, "utf8")).toMatch(/\{"type":$/);

  writeFileSync(home.storePath(), "");
  writeFileSync(config, "{session: {maintenance: {pruneAfter: 'soon'}}}");
  const errors = (await call("doctor.run", { fix: true })).findings.filter(({ severity }) => severity === "error");
  expect(errors).toMatchObject([
    { kind: "config", path: config, fixed: false },
    { kind: "store", fixed: true },
  ]);
  expect(home.names()).toEqual(["torn", "missing"]);
});

test("doctor moves an old temporary file to the Trash, and leaves one that may be in use", async () => {
  const home = new AgedHome();
  home.add("notes", 1);
  const [old, fresh] = [1, 0].map((days) => home.addFile(`sessions.json.7.${randomUUID()}.tmp`, days));
  const { call } = await home.open();
  expect((await call("doctor.run", { fix: true })).findings).toMatchObject([{ kind: "leftover", fixed: true }]);
  expect([existsSync(old), existsSync(fresh), (await call("trash.list", {})).length]).toEqual([false, true, 1]);
});

test("a Delete that a crash cut short leaves no second copy, and a row put back by hand gets its files", async () => {
  const home = new AgedHome();
  const file = home.add("notes", 1);
  const [store, transcript] = [readFileSync(home.storePath()), readFileSync(file)];
  const { call } = await home.open();
  await call("sessions.delete", { key: "notes" });
  writeFileSync(home.storePath(), store);
  await call("trash.restore", { id: "notes" });
  expect(readFileSync(file)).toEqual(transcript);

  const { id } = await call("sessions.delete", { key: "notes" });
  writeFileSync(home.storePath(), store);
  linkSync(join(home.path, "tidemark/trash", id.replace(".0", ""), "files/notes.jsonl"), file);
  expect(await call("trash.list", {})).toEqual([]);
  await call("trash.erase", { ids: [(await call("sessions.delete", { key: "notes" })).id] });
  expect(home.snapshot(join(home.path, "tidemark/trash"))).toEqual({});
});

test("a duration of 0 is off: nothing is removed or erased for its age", async () => {
  const maintenance = { resetArchiveRetention: 0, pruneAfter: "0d" };
  const home = new AgedHome();
  home.write("tidemark.json", JSON.stringify({ session: { maintenance }, cron: { sessionRetention: "0" } }));
  for (const name of ["deleted", "idle", "cron:j:run:1"]) home.add(name, 400);
  home.addFile(resetName("old", 400), 400);
  let now = Date.now();
  const { call } = await home.open({ now: () => now });
  expect(await call("sessions.delete", { key: "deleted" })).toMatchObject({ expiresAt: undefined });
  now += DAY;
  expect((await call("cleanup.run", {})).items).toEqual([]);
});

test("what a change of rule would destroy is known before it is saved", async () => {
  const home = new AgedHome({ mode: "enforce" });
  home.add("deleted", 1);
  home.add("idle", 10);
  home.add("due anyway", 40);
  let now = Date.now();
  const { call } = await home.open({ now: () => now });
  const foresee = (name: string, value: unknown) =>
    call("cleanup.foresee", { path: ["session", "maintenance", name], value });
  expect((await foresee("pruneAfter", "5d")).items).toMatchObject([{ action: "trash", key: "agent:main:idle" }]);
  expect((await foresee("maxDiskBytes", "500")).warnings).toEqual([expect.stringMatching(/500 B.*erased for good/)]);
  await call("sessions.delete", { key: "deleted" });
  now += DAY;
  expect(await foresee("resetArchiveRetention", "6m")).toMatchObject({
    items: [{ action: "erase", key: "agent:main:deleted" }],
    warnings: [expect.stringContaining("after 6 minutes")],
  });
  for (const [name, value] of [
    ["resetArchiveRetention", "0"],
    ["pruneAfter", "90d"],
    ["mode", "warn"],
  ] as const)
    expect(await foresee(name, value)).toEqual({ items: [], warnings: [] });
  await expect(foresee("pruneAfter", "soon")).rejects.toThrow("should be a duration");
  expect(await call("trash.list", {})).toHaveLength(1);
});

async function openWithFork() {
  const home = new AgedHome();
  home.addSession("agent:main:parent", [user("walrus before")]);
  const gateway = await home.open();
  const { key: fork } = await gateway.call("sessions.fork", { key: "parent" });
  await gateway.core.writer.append("agent:main:parent", [user("walrus afterwards")]);
  const found = async () => (await gateway.call("search.query", { text: "walrus" })).hits.map(({ snippet }) => snippet);
  return { home, call: gateway.call, fork, found };
}

test.each([
  ["lives on", ["parent"]],
  ["was deleted first", ["fork", "parent"]],
  ["was deleted later", ["parent", "fork"]],
])("erasing a session leaves only what its fork copied, if the fork %s", async (_, order) => {
  const { home, call, fork, found } = await openWithFork();
  expect(await found()).toContain("walrus afterwards");
  for (const name of order) await call("sessions.delete", { key: name === "fork" ? fork : name });
  const parent = (await call("trash.list", {})).filter(({ key }) => key !== fork);
  await call("trash.erase", { ids: parent.map(({ id }) => id) });
  expect(JSON.stringify(home.snapshot())).not.toContain("afterwards");
  if (order.includes("fork")) await call("trash.restore", { id: fork });
  expect(await found()).toEqual(["walrus before"]);
  expect(await call("sessions.timeline", { key: fork })).toHaveLength(1);
  expect((await call("doctor.run", {})).findings).toEqual([]);
});

test("erasing a fork takes nothing of its parent, which may be in the Trash", async () => {
  const { call, fork, found } = await openWithFork();
  await call("sessions.fork", { key: "parent" });
  await call("sessions.delete", { key: "parent" });
  await call("trash.erase", { ids: [(await call("sessions.delete", { key: fork })).id] });
  expect(await found()).toContain("walrus afterwards");
});

test("a session that expires from the Trash goes as wholly, but never by default while a fork needs it", async () => {
  const home = new AgedHome();
  home.add("hook:h", 40);
  home.addFork("child", "hook-h.jsonl", 0);
  let now = Date.now();
  const { call } = await home.open({ now: () => now });
  await call("sessions.patch", { key: "child", pinned: true });
  await call("cleanup.run", {});
  now += 100 * DAY;
  expect((await call("cleanup.run", {})).items).toEqual([]);
  await call("settings.set", { changes: [{ path: ["session", "maintenance", "resetArchiveRetention"], value: "9d" }] });
  await call("cleanup.run", {});
  expect(home.files()).toEqual(["child.jsonl"]);
});
