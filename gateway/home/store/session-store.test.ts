import { createHash } from "node:crypto";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { open } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { user } from "../../testing/entries.ts";
import { TestHome } from "../../testing/home.ts";

const KEY = "agent:main:notes";

async function openStore(home: TestHome) {
  const gateway = await home.open();
  return { ...gateway, store: await gateway.core.writer.openStore("main") };
}

test("changes apply in order, and one that throws spoils no other", async () => {
  const home = new TestHome();
  home.addSession(KEY);
  const { store } = await openStore(home);
  const changes = Array.from({ length: 50 }, (_, index) =>
    store.updateSessionStore((draft) => {
      const row = draft.get(KEY);
      if (row) draft.set(KEY, { ...row, order: `${row.order ?? ""}${index % 10}` });
      if (index % 10 === 3) throw new Error("no");
    }),
  );
  expect((await Promise.allSettled(changes)).filter(({ status }) => status === "rejected")).toHaveLength(5);
  expect(home.rows()[KEY]?.order).toBe("012456789".repeat(5));
  expect(readdirSync(dirname(store.path)).sort()).toEqual(["session-1.jsonl", "sessions.json"]);
});

test("fields and values that we don't know survive, in a file as people save it", async () => {
  const home = new TestHome();
  const text = `\ufeff{\r\n// mine\r\n"${KEY}": {"sessionId": "a", "odd": {"x": [1, null]},},\r\n"note": "keep", "__proto__": {"sessionId": "p"}}`;
  home.write("agents/main/sessions/sessions.json", text);
  const { store } = await openStore(home);
  await store.updateSessionStoreEntry(KEY, () => ({ label: "L" }));
  expect(Object.entries(home.rows())).toEqual([
    [KEY, { sessionId: "a", odd: { x: [1, null] }, label: "L" }],
    ["__proto__", { sessionId: "p" }],
    ["note", "keep"],
  ]);
});

test("the home's lock is taken before the store's first write, and not for a read", async () => {
  const home = new TestHome();
  home.addSession(KEY);
  const { store } = await openStore(home);
  const isLocked = () => existsSync(join(home.path, "tidemark", "lock"));
  await store.rows();
  expect(isLocked()).toBe(false);
  expect(await store.updateSessionStore(isLocked)).toBe(true);
});

test("a patch neither reads the store again nor copies its other rows", async () => {
  const home = new TestHome();
  home.addSession(KEY);
  home.addSession("agent:main:other");
  const { store } = await openStore(home);
  const other = (await store.rows()).get("agent:main:other");
  await store.updateSessionStoreEntry(KEY, () => ({ label: "L" }));
  expect((await store.rows()).get("agent:main:other")).toBe(other);
});

test.skipIf(process.platform === "win32")("a change is synced to disk before it is acknowledged", async () => {
  const home = new TestHome();
  const file = home.addSession(KEY, [user("one")]);
  const { core, store } = await openStore(home);
  await core.ownership.claim();
  const handle = await open(file);
  await handle.close();
  const synced: string[] = [];
  for (const name of ["sync", "datasync"]) {
    const spy = vi.spyOn(Object.getPrototypeOf(handle), name).mockImplementation(async function () {
      synced.push(`${(await this.stat()).isFile() ? "file" : "folder"}, label ${home.rows()[KEY].label}`);
    });
    onTestFinished(() => spy.mockRestore());
  }
  await store.updateSessionStoreEntry(KEY, () => ({ label: "new" }));
  expect(synced.splice(0)).toEqual(["file, label undefined", "folder, label new"]);
  await core.writer.append(KEY, [user("two")]);
  expect(synced).toEqual(["file, label new"]);
});

test("an edit made in the middle of our write is kept, deleted rows included", async () => {
  const home = new TestHome();
  home.addSession(KEY);
  home.addSession("agent:main:gone");
  const { store } = await openStore(home);
  let runs = 0;
  await store.updateSessionStoreEntry(KEY, (row) => {
    if (runs++ === 0) writeFileSync(store.path, JSON.stringify({ [KEY]: { ...row, label: "Theirs" } }));
    return { pinnedAt: 5 };
  });
  expect(home.rows()).toEqual({ [KEY]: expect.objectContaining({ label: "Theirs", pinnedAt: 5 }) });
});

test("a file that an editor has emptied in order to save it is not taken for damaged", async () => {
  const home = new TestHome();
  home.addSession(KEY);
  const { store } = await openStore(home);
  const saved = JSON.stringify({ [KEY]: { ...(await store.rows()).get(KEY), label: "Theirs" } });
  truncateSync(store.path);
  await store.updateSessionStoreEntry(KEY, () => {
    if (store.problem()) setTimeout(() => appendFileSync(store.path, saved), 100);
    return { pinnedAt: 5 };
  });
  expect(home.rows()[KEY]).toMatchObject({ label: "Theirs", pinnedAt: 5 });
});

test.each(["", '{"agent:main:a": {"sessionId": "sess', "[]"])(
  "the store %j is set aside, never overwritten",
  async (damaged) => {
    const home = new TestHome({ session: { maintenance: { maxEntries: 1, maxDiskBytes: 1, pruneAfter: "1ms" } } });
    for (let index = 0; index < 200; index++) home.write(`agents/main/sessions/s${index}.jsonl`, "{}\n");
    writeFileSync(home.storePath(), damaged);
    const { call, store } = await openStore(home);
    expect((await call("home.status", {})).problems).toMatchObject([{ kind: "store" }]);
    expect((await call("cleanup.run", { enforce: true })).items).toEqual([]);
    expect(readFileSync(store.path, "utf8")).toBe(damaged);

    await call("sessions.patch", { key: "agent:main:recovered:s7", label: "Found" });
    const aside = readdirSync(dirname(store.path)).filter((name) => name.includes(".damaged."));
    expect(aside.map((name) => readFileSync(join(dirname(store.path), name), "utf8"))).toEqual([damaged]);
    expect((await call("cleanup.run", { enforce: true })).items).toEqual([]);
    expect(Object.keys(home.rows())).toHaveLength(200);
  },
);

test("nothing is written while an OpenClaw gateway runs on the home", async () => {
  const home = new TestHome();
  home.addSession(KEY, [user("one")]);
  const { call, core } = await home.open();
  await call("sessions.patch", { key: KEY, label: "Before" });
  const hash = createHash("sha256").update(join(home.path, "openclaw.json")).digest("hex").slice(0, 8);
  const lock = join(tmpdir(), process.getuid ? `openclaw-${process.getuid()}` : "openclaw", `gateway.${hash}.lock`);
  onTestFinished(() => rmSync(lock, { force: true }));
  const startsMidWrite = core.writer.update(KEY, () => {
    mkdirSync(dirname(lock), { recursive: true, mode: 0o700 });
    writeFileSync(lock, JSON.stringify({ pid: process.ppid }));
    return { label: "During" };
  });
  await expect(startsMidWrite).rejects.toThrow("An OpenClaw gateway");
  await expect(core.writer.append(KEY, [user("two")])).rejects.toMatchObject({ code: "read-only" });
  await expect(call("sessions.delete", { key: KEY })).rejects.toMatchObject({ code: "read-only" });
  expect(home.rows()[KEY]?.label).toBe("Before");
  rmSync(lock);
  await expect(core.writer.append(KEY, [user("two")])).resolves.toHaveLength(1);
});

test("a home has one owner, and one in a newer format has none", async () => {
  const home = new TestHome();
  const first = await home.open();
  await first.core.ownership.claim();
  expect(first.core.ownership.created()).toBe(true);
  const impatient = await home.open({ yieldTo: async () => true });
  await expect(impatient.core.ownership.claim()).rejects.toMatchObject({ code: "busy" });
  const waiting = (await home.open()).core.ownership.claim();
  home.write("tidemark/home.json", '{"formatVersion": 99}');
  await first.close();
  await expect(waiting).rejects.toThrow("A newer Tidemark");
  expect(existsSync(join(home.path, "tidemark", "lock"))).toBe(false);
});

test("a store past its limits is refused or reported, and left as it is", async () => {
  const home = new TestHome();
  const deep = `{"${KEY}": {"sessionId": "a", "x": ${"[".repeat(100_000)}${"]".repeat(100_000)}}}`;
  home.write("agents/main/sessions/sessions.json", deep);
  const { store } = await openStore(home);
  await expect(store.updateSessionStoreEntry(KEY, () => ({ label: "L" }))).rejects.toThrow(`${KEY} is too large`);
  writeFileSync(store.path, `{"${KEY}": {"sessionId": "${"a".repeat(9 * 2 ** 20)}`);
  await store.rows();
  expect(store.problem()).toContain("Unterminated string in JSON");
  truncateSync(store.path, 501 * 2 ** 20);
  await store.rows();
  expect(store.problem()).toContain("over the limit of 500 MB");
});
