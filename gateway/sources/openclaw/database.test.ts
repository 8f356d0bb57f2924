import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import type { GatewayClient, GatewayEvent } from "../../contract/gateway.ts";
import { assistant, filler, usage, user, withId } from "../../testing/entries.ts";
import { TestHome } from "../../testing/home.ts";
import { TestDatabase } from "../../testing/openclaw-database.ts";
import { SAMPLES } from "../../testing/samples.ts";

const KEY = "agent:main:notes";
const reset = (fields = {}) => ({ type: "reset", reason: "reset", ...fields });

async function contextOf(gateway: GatewayClient, key = KEY, transcriptId?: string) {
  return (await gateway.call("context.messages", { key, transcriptId })).messages.map(({ text }) => text);
}

function contentsOf(home: string) {
  const files = readdirSync(home, { recursive: true, withFileTypes: true }).filter(
    ({ name }) => !/-(wal|shm)$/.test(name),
  );
  return files.map((file) => {
    const path = join(file.parentPath, file.name);
    return [path, file.isFile() && readFileSync(path, "base64")];
  });
}

function setUp() {
  const home = new TestHome();
  const database = new TestDatabase(home.path);
  onTestFinished(() => database.sql.close());
  return { home, database };
}

describe("OpenClaw's database", () => {
  test("gives the same views as a file of the same entries, compressed rows included", async () => {
    const entries = [
      ...Array.from({ length: 400 }, (_, at) =>
        withId(`e${at}`, (at % 2 ? assistant : user)(filler(at % 7 ? 5 : 400, at))),
      ),
      { type: "compaction", id: "c", summary: "So far.", firstKeptEntryId: "e396", tokensBefore: 9000 },
      withId("last", assistant("Done.", usage(700, 9))),
    ];
    const { home, database } = setUp();
    database.addSession(KEY, "s1", entries);
    const files = new TestHome();
    files.addSession(KEY, entries);
    const [inDatabase, inFiles] = await Promise.all([home.open(), files.open()]);
    for (const method of ["context.messages", "context.gauge"] as const) {
      expect(await inDatabase.call(method, { key: KEY })).toEqual(await inFiles.call(method, { key: KEY }));
    }
    expect(await contextOf(inDatabase)).toHaveLength(6);
    const [tree, fileTree] = await Promise.all(
      [inDatabase, inFiles].map((one) => one.call("transcript.tree", { key: KEY })),
    );
    expect(tree?.rows.map(({ id, preview }) => [id, preview])).toEqual(
      fileTree?.rows.map(({ id, preview }) => [id, preview]),
    );
  });

  test("lists pinned and archived rows, and prefers them to leftover files", async () => {
    const { home, database } = setUp();
    home.addSession("agent:main:leftover", [user("old")]);
    database.addSession(KEY, "s1", [], { label: "Notes", pinnedAt: 5 });
    database.addSession("agent:main:old", "s2", [], { archivedAt: 6 });
    const { sessions, counts } = await (await home.open()).call("sessions.list", {});
    expect(sessions.map(({ title }) => title)).toEqual(["Notes"]);
    expect(counts).toEqual({ pinned: 1, recent: 0, automated: 0, archived: 1 });
  });

  test("leaves sessions in their files when the database is too old to hold any", async () => {
    const { home, database } = setUp();
    database.sql.exec("PRAGMA user_version = 1; DROP TABLE session_nodes; DROP TABLE transcript_events");
    home.addSession(KEY, [user("in a file")]);
    const gateway = await home.open();
    expect(await contextOf(gateway)).toEqual(["in a file"]);
    expect((await gateway.call("home.status", {})).writer).toBe("tidemark");
  });

  const UNCOMPRESSED = `ALTER TABLE transcript_events DROP event_zstd;
    ALTER TABLE transcript_events DROP event_utf8_bytes`;

  test.each([
    [19, `${UNCOMPRESSED}; DROP TABLE session_transcript_cold_archives`],
    [21, UNCOMPRESSED],
    [42, "ALTER TABLE session_nodes ADD snapshot_revision INTEGER; CREATE TABLE session_entry_snapshots (field TEXT)"],
  ])("opens schema %i, which has the columns that we need", async (version, difference) => {
    const { home, database } = setUp();
    database.addSession(KEY, "s1", [user("Hello")]);
    database.sql.exec(`PRAGMA user_version = ${version}; ${difference}`);
    const gateway = await home.open();
    expect(await contextOf(gateway)).toEqual(["Hello"]);
    expect((await gateway.call("sessions.timeline", { key: KEY }))[0]?.bytes).toBeGreaterThan(100);
    expect((await gateway.call("home.status", {})).problems).toEqual([]);
  });

  test.each([
    ["ALTER TABLE session_nodes RENAME TO sessions", "lacks the table session_nodes."],
    ["ALTER TABLE transcript_events RENAME event_json TO body", "lacks the column transcript_events.event_json."],
    ["ALTER TABLE session_transcript_cold_archives DROP archive_blob", "session_transcript_cold_archives.archive_blob"],
  ])("names what is missing after %s, and shows no leftover files in its place", async (change, message) => {
    const { home, database } = setUp();
    home.addSession(KEY, [user("stale")]);
    database.sql.exec(change);
    const { problems, agents } = await (await home.open()).call("home.status", {});
    expect(problems[0]?.message).toContain(message);
    expect(agents[0]?.sessionCount).toBe(0);
  });

  test.each(["file", "sqlite"] as const)("joins a cold transcript's chunks in a %s with its rows", async (storage) => {
    const { home, database } = setUp();
    database.addSession(KEY, "s1", [user("one"), assistant("two")]);
    database.freezeInChunks("s1", storage);
    const gateway = await home.open();
    expect(await contextOf(gateway)).toEqual(["one", "two"]);
    database.append("s1", [user("three")]);
    expect(await contextOf(gateway)).toEqual(["one", "two", "three"]);
  });

  test("says when the file is no database", async () => {
    const home = new TestHome();
    home.write("agents/main/agent/openclaw-agent.sqlite", filler(500));
    const { problems, writer } = await (await home.open()).call("home.status", {});
    expect(problems[0]?.message).toContain("not a database");
    expect(writer).toBe("none");
  });

  test("skips and counts a damaged event, and still lists a damaged row", async () => {
    const { home, database } = setUp();
    database.addSession(KEY, "s1", [user("kept"), assistant(filler(400))]);
    database.sql.exec("UPDATE transcript_events SET event_zstd = x'00ff' WHERE seq = 2");
    database.sql.exec("UPDATE session_nodes SET entry_json = '{'");
    const gateway = await home.open();
    const { messages, problems } = await gateway.call("context.messages", { key: KEY });
    expect(messages.map(({ text }) => text)).toEqual(["kept"]);
    expect(problems).toEqual([expect.stringContaining("Skipped 1 unreadable line")]);
    expect((await gateway.call("home.status", {})).problems[0]?.message).toContain("1 unreadable row");
  });

  test("starts the context at a reset, and still shows what came before", async () => {
    const { home, database } = setUp();
    database.addSession(KEY, "s1", [withId("before", user("before")), reset(), user("after")]);
    const gateway = await home.open();
    expect(await contextOf(gateway)).toEqual(["after"]);
    expect((await gateway.call("transcript.page", { key: KEY })).entries.map(({ id }) => id)).toContain("before");
  });

  test("promises no daily reset, which today's OpenClaw makes only when told to", async () => {
    const { home, database } = setUp();
    database.addSession(KEY, "s1", [user("one")], { sessionStartedAt: Date.now() });
    const gateway = await home.open();
    expect((await gateway.call("sessions.lineage", { key: KEY })).next).toBeUndefined();
    home.write("openclaw.json", JSON.stringify({ session: { reset: { mode: "daily" } } }));
    expect((await gateway.call("sessions.lineage", { key: KEY })).next).toBeDefined();
  });

  test("follows a rewind, and keeps the transcript that it left", async () => {
    const { home, database } = setUp();
    const entries = [withId("a", user("first")), withId("b", assistant("regretted"))];
    database.addSession(KEY, "s1", entries);
    database.addSession(KEY, "s2", [...entries, { type: "leaf", targetId: "a" }, assistant("better")]);
    const gateway = await home.open();
    expect(await contextOf(gateway)).toEqual(["first", "better"]);
    database.addSession(KEY, "s3", [user("afresh")]);
    expect(await gateway.call("sessions.timeline", { key: KEY })).toMatchObject([
      { sessionId: "s1", began: "start" },
      { sessionId: "s2", began: "rewind" },
      { sessionId: "s3", began: "reset" },
    ]);
    expect(await contextOf(gateway, KEY, "s1")).toEqual(["first", "regretted"]);
  });

  test.each(["file", "sqlite"] as const)("reads a transcript that goes cold into %s while open", async (storage) => {
    const { home, database } = setUp();
    database.addSession(KEY, "s1", [user("tea?"), assistant("green")]);
    const gateway = await home.open();
    await contextOf(gateway);
    database.freeze("s1", storage);
    expect(await contextOf(gateway)).toEqual(["tea?", "green"]);
  });

  test("refuses a cold archive that fails its checksum", async () => {
    const { home, database } = setUp();
    database.addSession(KEY, "s1", [user("tea?")]);
    home.write(database.freeze("s1", "file"), "something else");
    await expect(contextOf(await home.open())).rejects.toThrow("does not match its checksum");
  });

  test("opens a deleted session's archive without listing it", async () => {
    const { home, database } = setUp();
    database.addSession(KEY, "s1", [user("gone")]);
    database.delete(KEY, "s1");
    const gateway = await home.open();
    expect((await gateway.call("sessions.records", {})).totalCount).toBe(0);
    const [deleted] = await gateway.call("openclaw.deleted", {});
    expect(deleted).toMatchObject({ formerKey: KEY, title: "Notes (deleted)" });
    expect(await contextOf(gateway, deleted?.key)).toEqual(["gone"]);
  });

  test("announces what OpenClaw commits, and only that", async () => {
    const { home, database } = setUp();
    database.addSession(KEY, "s1", [user("one")]);
    database.addSession("agent:main:quiet", "s2", [user("other")]);
    const gateway = await home.open({ resident: true });
    await contextOf(gateway);
    const events: GatewayEvent[] = [];
    gateway.subscribe((event) => void (event.type.endsWith(".changed") && events.push(event)));
    database.append("s1", [assistant("two")]);
    database.setRow(KEY, "s1", { label: "Renamed" });
    await expect.poll(() => events).toContainEqual({ type: "transcript.changed", key: KEY });
    await expect.poll(() => events).toContainEqual({ type: "sessions.changed", keys: [KEY] });
    expect(JSON.stringify(events)).not.toContain("quiet");
    expect(await contextOf(gateway)).toEqual(["one", "two"]);
  });

  test("notices an event that was rewritten in place", async () => {
    const { home, database } = setUp();
    database.addSession(KEY, "s1", [withId("a", user("one")), withId("b", assistant("two"))]);
    const gateway = await home.open();
    await contextOf(gateway);
    database.sql.exec(
      `UPDATE transcript_events SET event_json = json_set(event_json, '$.parentId', null) WHERE seq = 2`,
    );
    database.touch("s1");
    expect(await contextOf(gateway)).toEqual(["two"]);
  });

  test("refuses each change with the reason that the status gives, and writes nothing", async () => {
    const { home, database } = setUp();
    database.addSession(KEY, "s1", [user("one"), assistant("two")]);
    const before = contentsOf(home.path);
    const gateway = await home.open({ resident: true });
    const { writer, unavailable } = await gateway.call("home.status", {});
    expect(writer).toBe("none");
    const attempts = {
      organise: () => gateway.call("sessions.patch", { key: KEY, pinned: true }),
      send: () => gateway.call("chat.send", { key: KEY, text: "hello" }),
      reset: () => gateway.call("sessions.reset", { key: KEY }),
      compact: () => gateway.call("compaction.run", { key: KEY, useModel: false }),
      undo: () => gateway.call("compaction.undo", { key: KEY }),
      branch: () => gateway.call("sessions.fork", { key: KEY }),
    };
    for (const [action, attempt] of Object.entries(attempts)) {
      const message = unavailable[action as keyof typeof attempts];
      await expect(attempt()).rejects.toMatchObject({ code: "read-only", message });
    }
    await gateway.close();
    expect(contentsOf(home.path)).toEqual(before);
  });
});

describe("Continue in Tidemark", () => {
  test("copies a session under its title, as often as asked", async () => {
    const { home, database } = setUp();
    database.addSession(KEY, "s1", [user("one"), assistant(filler(400))], { label: "Plans / ideas" });
    const gateway = await home.open();
    const first = await gateway.call("openclaw.continue", { key: KEY });
    const second = await gateway.call("openclaw.continue", { key: KEY });
    const own = await home.open({ home: first.home });
    expect(first).toEqual({ home: join(home.root, ".tidemark"), key: "agent:main:plans-ideas" });
    expect(await contextOf(own, first.key)).toEqual(await contextOf(gateway));
    expect((await own.call("sessions.get", { key: second.key })).title).toBe("Plans / ideas (2)");
    expect(readdirSync(gateway.core.folders.cache).filter((name) => name.startsWith("copy-"))).toEqual([]);
  });

  test("turns each reset into a new transcript, carrying over what the reset kept", async () => {
    const { home, database } = setUp();
    database.addSession(KEY, "s1", [
      user("first life"),
      reset({ reason: "daily" }),
      user("second life"),
      withId("carried", assistant("carried over")),
      reset({ firstKeptEntryId: "carried" }),
      user("third life"),
    ]);
    const gateway = await home.open();
    const copy = await gateway.call("openclaw.continue", { key: KEY });
    const own = await home.open({ home: copy.home });
    const timeline = await own.call("sessions.timeline", { key: copy.key });
    expect(timeline.map(({ reason }) => reason)).toEqual([undefined, "daily", "reset"]);
    expect(await Promise.all(timeline.map(({ transcriptId }) => contextOf(own, copy.key, transcriptId)))).toEqual([
      ["first life"],
      ["second life", "carried over"],
      await contextOf(gateway),
    ]);
    expect(await contextOf(gateway)).toEqual(["carried over", "third life"]);
  });
});

const SAMPLE = join(SAMPLES, "state-2026.9");

test("a home that OpenClaw 2026.9.6 wrote opens whole, and is unchanged afterwards", async ({ skip }) => {
  skip(!existsSync(SAMPLE), "the sample home is not beside this project");
  const home = new TestHome();
  cpSync(SAMPLE, home.path, { recursive: true });
  const before = contentsOf(home.path);
  const gateway = await home.open({ resident: true });
  const shown: Record<string, number> = {};
  for (const { key } of (await gateway.call("sessions.records", {})).sessions) {
    const { transcript } = await gateway.core.sessions.open({ key });
    const tree = await transcript.whole();
    shown[key.replace("agent:main:", "")] = [...tree.ancestry(tree.leafId)].length;
    expect((await gateway.call("context.messages", { key })).problems).toEqual([]);
  }
  // The lengths of the active branches in OpenClaw's own index, and the two messages of the cold one.
  expect(shown).toEqual({
    main: 19,
    kitchen: 13,
    weekend: 9,
    translate: 5,
    kitten: 6,
    bicycle: 4,
    "telegram:group:1001": 4,
    tea: 2,
  });
  const [deleted] = await gateway.call("openclaw.deleted", {});
  expect(await contextOf(gateway, deleted?.key)).toHaveLength(2);
  await gateway.close();
  expect(contentsOf(home.path)).toEqual(before);
});
