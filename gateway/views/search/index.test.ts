import {
  appendFileSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, test, vi } from "vitest";
import type { GatewayEvent } from "../../contract/gateway.ts";
import { filler, user, withId } from "../../testing/entries.ts";
import { TestHome, transcriptText } from "../../testing/home.ts";
import { TestDatabase } from "../../testing/openclaw-database.ts";
import { appendTo, idsFound, indexFiles, KEY, linesOf, SECRET } from "../../testing/search.ts";

async function openIndexed() {
  const home = new TestHome();
  const file = home.addSession(KEY, [withId("a", user(`walrus ${SECRET}`)), withId("b", user("narwhal"))]);
  const gateway = await home.open();
  expect(await idsFound(gateway, "walrus")).toEqual(["a"]);
  return { home, file, gateway };
}

/** A line that is indexed again gets a new id. */
function lineIds(home: TestHome): unknown[] {
  const database = new DatabaseSync(indexFiles(home)[0] as string);
  const rows = database.prepare("SELECT id FROM lines ORDER BY id").all();
  database.close();
  return rows.map(({ id }) => id);
}

function indexBytes(home: TestHome): string {
  return indexFiles(home)
    .map((file) => readFileSync(file, "latin1"))
    .join("");
}

test("the index is made when first needed, outside the home, private and without secrets", async () => {
  const home = new TestHome();
  home.addSession(KEY, [user(`walrus ${SECRET}`)]);
  const before = readdirSync(home.path, { recursive: true });
  const gateway = await home.open();
  const events: GatewayEvent[] = [];
  gateway.subscribe((event) => events.push(event));
  await gateway.call("search.find", { key: KEY, text: "walrus" });
  expect(existsSync(join(home.root, "user", "cache", "search"))).toBe(false);

  await gateway.call("search.query", { text: "", wait: false });
  await vi.waitFor(() => expect(events).toContainEqual({ type: "search.changed" }), 20_000);
  expect(events[0]).toMatchObject({ type: "activity", activities: [{ kind: "indexing" }] });
  const result = await gateway.call("search.query", { text: "walrus", wait: false });
  expect(result).toMatchObject({ complete: true, hits: { length: 1 } });
  expect(readdirSync(home.path, { recursive: true })).toEqual(before);
  expect(indexBytes(home)).toContain("walrus");
  expect(indexBytes(home)).not.toContain(SECRET.slice(3));
  for (const file of process.platform === "win32" ? [] : indexFiles(home)) expect(statSync(file).mode & 0o77).toBe(0);
});

test("appends and a reset's rename index nothing twice, even after a restart", async () => {
  const { home, file, gateway } = await openIndexed();
  await gateway.close();
  const line = linesOf([withId("c", user("walrus again"))], "b");
  appendFileSync(file, line.slice(0, 40));
  const restarted = await home.open();
  expect(await idsFound(restarted, "walrus")).toEqual(["a"]);
  appendFileSync(file, line.slice(40));
  expect(await idsFound(restarted, "walrus")).toEqual(["a", "c"]);
  await restarted.call("sessions.reset", { key: KEY });
  expect(await idsFound(restarted, "walrus")).toEqual(["a", "c"]);
  expect(lineIds(home).slice(0, 4)).toEqual([1, 2, 3, 4]);
});

test.each([
  ["of the same length", (text: string) => text.replace("walrus", "beluga")],
  ["that is longer", (text: string) => text.replace("walrus", "beluga whale")],
  ["with an append", (text: string) => text.replace("walrus", "beluga") + linesOf([user("more")], "b")],
  ["that is shorter", () => transcriptText([withId("a", user("beluga"))])],
])("follows a rewrite %s", async (_name, rewrite) => {
  const { file, gateway } = await openIndexed();
  writeFileSync(file, rewrite(readFileSync(file, "utf8")));
  expect(await idsFound(gateway, "beluga")).toEqual(["a"]);
  expect(await idsFound(gateway, "walrus")).toEqual([]);
});

test("follows an edit of the same length to any line, made with an append or after one of ours", async () => {
  const home = new TestHome();
  const file = home.addSession(
    KEY,
    Array.from({ length: 300 }, (_, at) => user(`walrus${at}x ${filler(1000, at)}`)),
  );
  const gateway = await home.open();
  for (const at of [101, 102, 103]) {
    expect(await idsFound(gateway, `walrus${at}x`)).toHaveLength(1);
    const edited = readFileSync(file, "utf8").replace(`walrus${at}x`, `beluga${at}x`);
    if (at === 101) await gateway.core.writer.append(KEY, [user("more")]);
    writeFileSync(file, edited + readFileSync(file, "utf8").slice(edited.length));
    if (at === 102) await gateway.core.writer.append(KEY, [user("more")]);
    if (at === 103) appendTo(file, "none", user("more"));
    expect(await idsFound(gateway, `beluga${at}x`)).toHaveLength(1);
  }
});

test.runIf(process.platform === "linux")("a search looks only at the transcripts that were written", async () => {
  const home = new TestHome();
  const file = home.addSession(KEY, [withId("a", user("walrus"))]);
  home.addSession("agent:main:idle", [user("narwhal")]);
  const gateway = await home.open();
  await idsFound(gateway, "walrus");
  const looked = vi.spyOn(Object((await gateway.core.sessions.agents())[0]), "currentTranscript");
  appendTo(file, "a", withId("b", user("walrus")));
  expect(await idsFound(gateway, "walrus")).toEqual(["a", "b"]);
  expect([...new Set(looked.mock.calls.map(([key]) => key))]).toEqual([KEY]);
});

test("follows a transcript that appears late, one behind a link, and a folder that is replaced", async () => {
  const home = new TestHome();
  const file = home.addSession(KEY, [withId("a", user("walrus"))]);
  const [folder, elsewhere] = [dirname(file), join(home.path, "elsewhere.jsonl")];
  renameSync(file, elsewhere);
  const gateway = await home.open();
  expect(await idsFound(gateway, "walrus")).toEqual([]);
  cpSync(elsewhere, file);
  expect(await idsFound(gateway, "walrus")).toEqual(["a"]);
  renameSync(folder, `${folder}-old`);
  cpSync(`${folder}-old`, folder, { recursive: true });
  expect(await idsFound(gateway, "walrus")).toEqual(["a"]);
  appendTo(file, "a", withId("b", user("walrus")));
  expect(await idsFound(gateway, "walrus")).toEqual(["a", "b"]);
  if (process.platform === "win32") return;
  rmSync(file);
  symlinkSync(elsewhere, file);
  expect(await idsFound(gateway, "walrus")).toEqual(["a"]);
  appendTo(elsewhere, "a", withId("c", user("walrus")));
  expect(await idsFound(gateway, "walrus")).toEqual(["a", "c"]);
});

test("follows a renamed key, and erases the words of a deleted session", async () => {
  const { home, gateway } = await openIndexed();
  writeFileSync(home.storePath(), JSON.stringify({ "agent:main:other": home.rows()[KEY] }));
  expect((await gateway.call("search.query", { text: "walrus" })).hits).toMatchObject([{ key: "agent:main:other" }]);
  writeFileSync(home.storePath(), "{}");
  expect(await idsFound(gateway, "walrus")).toEqual([]);
  expect(indexBytes(home)).not.toContain("walrus");
});

test("a keystroke's search takes in what the gateway has just written", async () => {
  const { gateway } = await openIndexed();
  await gateway.core.writer.append(KEY, [user("beluga")]);
  await expect
    .poll(async () => (await gateway.call("search.query", { text: "belu", wait: false })).hits)
    .toHaveLength(1);
});

test("is rebuilt when deleted in use", async () => {
  const { home, gateway } = await openIndexed();
  if (process.platform === "win32") await gateway.close();
  rmSync(dirname(indexFiles(home)[0] as string), { recursive: true });
  expect(await idsFound(process.platform === "win32" ? await home.open() : gateway, "walrus")).toEqual(["a"]);
  expect(lineIds(home)).toHaveLength(3);
});

test.each([
  ["overwritten", (bytes: Buffer) => bytes.fill(7)],
  ["damaged inside", (bytes: Buffer) => bytes.fill(7, 8192)],
  ["cut short", (bytes: Buffer) => bytes.subarray(0, 5000)],
])("is rebuilt when %s", async (_name, damage) => {
  const { home, gateway } = await openIndexed();
  await gateway.close();
  const [file = ""] = indexFiles(home);
  writeFileSync(file, damage(readFileSync(file)));
  expect(await idsFound(await home.open(), "walrus")).toEqual(["a"]);
});

test("two gateways build one index at once", async () => {
  const home = new TestHome();
  const entries = Array.from({ length: 60 }, (_, at) => user(`walrus${at % 2} ${filler(12_000, at)}`));
  const file = home.addSession(KEY, entries);
  appendTo(file, "none", user("last"));
  const found = await Promise.all([1, 2].map(async () => idsFound(await home.open(), "walrus1")));
  expect(found.map((ids) => ids.length)).toEqual([30, 30]);
  expect(lineIds(home)).toHaveLength(62);
});

test("pages through an index of several tables", async () => {
  const home = new TestHome();
  const padding = "tide ".repeat(40_000);
  home.addSession(
    KEY,
    Array.from({ length: 80 }, (_, at) => user(`walrus ${padding} number${at}`)),
  );
  const gateway = await home.open();
  expect((await gateway.call("search.query", { text: "walr", limit: 100 })).hits).toHaveLength(80);
  expect(await idsFound(gateway, "number0")).toHaveLength(1);
  expect(await idsFound(gateway, "ti number0")).toHaveLength(1);
});

test("one unreadable transcript is reported, and the rest are searched", async () => {
  const { home, gateway } = await openIndexed();
  rmSync(home.addSession("agent:main:bad", [], { sessionId: "bad" }));
  home.write("agents/main/sessions/bad.jsonl/file", "");
  const { hits, problems } = await gateway.call("search.query", { text: "walrus" });
  expect([hits.length, problems]).toEqual([1, [expect.stringContaining("is not a file")]]);
});

test("searches OpenClaw's database: live, earlier and cold transcripts", async () => {
  const home = new TestHome();
  const database = new TestDatabase(home.path);
  database.addSession(KEY, "one", [withId("cold", user("walrus"))]);
  database.addSession(KEY, "two", [withId("packed", user(`${filler(3000)} walrus`))]);
  database.addSession(KEY, "three", [withId("live", user("walrus"))]);
  const gateway = await home.open();
  expect(await idsFound(gateway, "walrus")).toEqual(["cold", "live", "packed"]);
  database.freeze("one", "sqlite");
  database.append("three", [withId("new", user("walrus"))]);
  expect(await idsFound(gateway, "walrus")).toEqual(["cold", "live", "new", "packed"]);
  expect((await gateway.call("search.find", { key: KEY, text: "walrus" })).matches).toHaveLength(4);
  database.sql.close();
});

test("an index of an earlier version is removed, with the words that it holds", async () => {
  const home = new TestHome();
  home.addSession(KEY, [user("walrus")]);
  const first = await home.open();
  await idsFound(first, "walrus");
  await first.close();
  const [file = ""] = indexFiles(home);
  const earlier = file.replace(/\d+\.sqlite$/, "0.sqlite");
  renameSync(file, earlier);
  expect(await idsFound(await home.open(), "walrus")).toHaveLength(1);
  expect(indexFiles(home)).not.toContain(earlier);
});
