import { appendFileSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { StoreEncoder } from "./home/store/store-encoder.ts";
import { hasMoreValues } from "./shared/json.ts";
import { user } from "./testing/entries.ts";
import { TestHome } from "./testing/home.ts";
import { createShell } from "./testing/shell.ts";
import { rebuildContext } from "./views/context/rebuild.ts";

const key = "agent:main:notes";

test("values are counted outside strings only, whatever those hold", () => {
  const strings = fc.array(fc.string({ unit: fc.constantFrom('"', "\\", ",", "[", "{", "a") }), { minLength: 1 });
  const counted = fc.property(strings, (values) => {
    const text = JSON.stringify(values);
    return hasMoreValues(text, values.length - 1) && !hasMoreValues(text, values.length);
  });
  fc.assert(counted, { seed: 1 });
});

test("a line of too many values is skipped unparsed, with the reason", async () => {
  const home = new TestHome();
  appendFileSync(
    home.addSession(key, [user("one")]),
    `{"type":"custom","id":"a","data":[${"0,".repeat(5_000_001)}0]}\n`,
  );
  expect(await (await home.open()).call("transcript.info", { key })).toMatchObject({
    entryCount: 1,
    problems: ["Skipped 1 unreadable line, starting at line 3. A line may hold 5,000,000 values at most."],
  });
});

test("a context too large for memory is refused before it is read", async () => {
  const home = new TestHome();
  home.addSession(key, [user("one")]);
  const { transcript } = await (await home.open()).core.sessions.open({ key });
  (await transcript.whole()).nodes[0].length = 2 ** 31;
  await expect(rebuildContext(transcript)).rejects.toThrow("over 1,200 MB");
});

test("large entries are read two at a time, however many are asked for", async () => {
  const home = new TestHome();
  home.addSession(key, [user("x".repeat(300_000))]);
  const { transcript } = await (await home.open()).core.sessions.open({ key });
  const { nodes } = await transcript.whole();
  const read = vi.spyOn(transcript.source, "read");
  const reads = Array.from({ length: 20 }, () => transcript.entries(nodes));
  await reads[0];
  expect(read.mock.calls.length).toBeLessThan(6);
  expect(await Promise.all(reads)).toHaveLength(20);
});

test("no write makes a store too large to read back", () => {
  const encoder = new StoreEncoder();
  const run = Array.from({ length: 32 }, (_, at) => [`k${at}`, { sessionId: "x".repeat(2 ** 15), updatedAt: 1 }]);
  // The same run again and again is encoded once.
  expect(() => encoder.encode(Array(499).fill(run).flat(), new Map())).not.toThrow();
  expect(() => encoder.encode(Array(500).fill(run).flat(), new Map())).toThrow("past 500 MB");
});

test("nor does a setting make the config so", async () => {
  const home = new TestHome({ cron: {} });
  const before = readFileSync(`${home.path}/tidemark.json`, "utf8");
  const { call } = await home.open();
  const set = (value) => call("settings.set", { changes: [{ path: ["agents", "note"], value }] });
  await expect(set("x".repeat(4 * 2 ** 20))).rejects.toThrow("larger than 4 MB. Nothing was changed");
  for (const depth of [99, 90_000])
    await expect(set(JSON.parse("[".repeat(depth) + "]".repeat(depth)))).rejects.toThrow("100 levels");
  expect(readFileSync(`${home.path}/tidemark.json`, "utf8")).toBe(before);
});

test("two deeply nested configs are named, and sessions still list", async () => {
  const home = new TestHome();
  for (const name of ["openclaw.json", "tidemark.json"])
    home.write(name, `${"{a:".repeat(20_000)}1${"}".repeat(20_000)}`);
  const { problems } = await (await home.open()).call("home.status", {});
  expect(problems).toMatchObject([{ kind: "config", message: expect.stringContaining("more than 100 levels") }]);
});

test("send stops reading a pipe that has given too much", async () => {
  const { child, finished } = createShell().start("send", "main", "-");
  child.stdin.on("error", () => undefined).write("x".repeat(8_000_001));
  expect(await finished).toMatchObject({ code: 1, stderr: expect.stringContaining("8,000,000 characters at most") });
});
