import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { user } from "../../testing/entries.ts";
import { TestHome } from "../../testing/home.ts";
import { TestDatabase } from "../../testing/openclaw-database.ts";
import { refuse, startStandIn, TOKEN, writeGatewayLock } from "../../testing/openclaw-gateway.ts";
import { remoteAddress } from "./link/address.ts";
import { openRemoteOpenClaw } from "./open-remote.ts";

const KEY = "agent:main:notes";

async function setUp({ token = TOKEN as unknown, version = undefined as string | undefined } = {}) {
  const standIn = await startStandIn(version);
  const home = new TestHome();
  home.write("openclaw.json", JSON.stringify({ gateway: { auth: { token }, remote: { url: "ws://127.0.0.1:1" } } }));
  home.addSession(KEY, [user("hello")], { sessionId: "s1" });
  return { standIn, home, lockPath: writeGatewayLock(home, standIn.port) };
}

describe("a gateway on the open home", () => {
  test("is left alone until the user connects, and is remembered from then on", async () => {
    const { standIn, home } = await setUp();
    const first = await home.open({ resident: true });
    const { writer, unavailable } = await first.call("home.status", {});
    expect([writer, unavailable.send]).toEqual(["none", expect.stringContaining("Connect to it")]);
    expect(standIn.paramsOf("connect")).toEqual([]);
    await first.call("openclaw.connect", {});
    await first.close();

    const second = await home.open({ resident: true });
    await expect.poll(async () => (await second.call("home.status", {})).writer).toBe("openclaw");
    const after = (await second.call("home.status", {})).unavailable;
    expect([after.send, after.undo]).toEqual([undefined, expect.stringContaining("cannot undo")]);
  });

  test("keeps the device's key private and outside the home, and stores no shared token", async () => {
    const { home } = await setUp();
    await (await home.open()).call("openclaw.connect", {});
    const folder = join(home.root, "user", "config", "openclaw");
    const files = readdirSync(folder).map((name) => join(folder, name));
    expect(files.map((file) => readFileSync(file, "utf8")).join()).not.toContain(TOKEN);
    if (process.platform !== "win32") expect(files.map((file) => statSync(file).mode & 0o077)).toEqual([0, 0]);
    expect(readdirSync(home.path).sort()).toEqual(["agents", "openclaw.json", "tmp"]);
  });

  test.each([
    ["2026.7.1", { key: KEY, archived: true }],
    ["2026.10.2", { key: KEY, archived: true, expectedSessionId: "s1" }],
  ])("archives as version %s wants, and writes no file", async (version, params) => {
    const { standIn, home } = await setUp({ version });
    const before = home.rows();
    const gateway = await home.open();
    await gateway.call("sessions.patch", { key: "notes", archived: true });
    await expect(gateway.call("sessions.patch", { key: "typo", pinned: true })).rejects.toThrow("no session");
    expect(standIn.paramsOf("sessions.patch")).toEqual([params]);
    expect(home.rows()).toEqual(before);
  });

  test("is not offered the token once its lock is gone, whoever listens on the port", async () => {
    const { standIn, home, lockPath } = await setUp();
    const gateway = await home.open({ resident: true });
    await gateway.call("openclaw.connect", {});
    rmSync(lockPath);
    standIn.hangUp();
    await expect.poll(async () => (await gateway.call("openclaw.status", {})).connection).toBe("off");
    await expect(gateway.call("openclaw.connect", {})).rejects.toThrow("No OpenClaw gateway is running");
    expect(standIn.paramsOf("connect")).toHaveLength(1);
  });

  test("is reconnected after a restart, also where a change and not the user had opened the connection", async () => {
    const { standIn, home } = await setUp();
    const gateway = await home.open({ resident: true });
    await gateway.call("sessions.patch", { key: KEY, pinned: true });
    standIn.hangUp();
    await expect.poll(() => standIn.paramsOf("connect")).toHaveLength(2);
    await expect.poll(async () => (await gateway.call("home.status", {})).writer).toBe("openclaw");
  });

  test("does not count for a copy of its home, lock and all", async () => {
    const home = new TestHome();
    writeGatewayLock(home, 1, home.root);
    expect((await (await home.open()).call("home.status", {})).writer).toBe("tidemark");
  });

  test("takes a token from the home's .env freely, and from the user's environment only on trust", async () => {
    const { standIn, home } = await setUp({ token: { source: "env", id: "SHARED" } });
    const gateway = await home.open({ env: { ...home.env, SHARED: TOKEN } });
    await expect(gateway.call("openclaw.connect", {})).rejects.toMatchObject({ code: "needs-trust" });
    expect(standIn.paramsOf("connect")).toEqual([]);
    home.write(".env", `\uFEFFSHARED="${TOKEN}"\r\n`);
    expect((await gateway.call("openclaw.connect", {})).connection).toBe("connected");
  });

  test("says what to do about a wrong token, and takes a typed one", async () => {
    const { home } = await setUp({ token: "stale" });
    const gateway = await home.open({ resident: true });
    await expect(gateway.call("openclaw.connect", {})).rejects.toThrow(/refused the token.*gateway\.auth\.token/);
    expect(await gateway.call("openclaw.status", {})).toMatchObject({ connection: "refused", needsToken: true });
    expect((await gateway.call("openclaw.connect", { token: TOKEN })).connection).toBe("connected");
  });

  test.each([
    ["r-1", "`openclaw devices approve r-1`"],
    ["r-1; reboot", "`openclaw devices list`"],
  ])("names a safe command for the pairing request %s", async (requestId, command) => {
    const { standIn, home } = await setUp();
    standIn.answers.connect = () => refuse({ code: "PAIRING_REQUIRED", requestId });
    await expect((await home.open()).call("openclaw.connect", {})).rejects.toThrow(command);
  });

  test("streams a reply as our own chat events, and fails the turn if the connection drops", async () => {
    const { standIn, home } = await setUp();
    const gateway = await home.open();
    const deltas: string[] = [];
    gateway.subscribe((event) => void (event.type === "chat.delta" && deltas.push(event.delta)));
    const reply = (state: string, content: string) => {
      const runId = standIn.paramsOf("chat.send").at(-1).idempotencyKey;
      standIn.emit("chat", { runId, sessionKey: KEY, state, message: { role: "assistant", content } });
    };
    const last = async () => (await gateway.call("chat.state", { key: KEY })).last;
    await gateway.call("chat.send", { key: KEY, text: "hi" });
    reply("delta", "Hel");
    reply("final", "Hello");
    await expect.poll(last).toMatchObject({ status: "replied", reply: "Hello" });
    expect(deltas).toEqual(["Hel", "lo"]);

    await gateway.call("chat.send", { key: KEY, text: "again" });
    standIn.hangUp();
    await expect.poll(last).toMatchObject({ status: "failed", error: { code: "disconnected" }, unsent: undefined });
  });

  test("serves the sessions of a database whose schema we do not know", async () => {
    const { standIn, home } = await setUp();
    const { sql } = new TestDatabase(home.path);
    sql.exec("DROP TABLE session_nodes");
    sql.close();
    standIn.answers["sessions.list"] = () => ({ sessions: [{ key: "agent:main:future", sessionId: "f" }] });
    const gateway = await home.open({ resident: true });
    await gateway.call("openclaw.connect", {});
    expect((await gateway.call("sessions.list", {})).sessions.map(({ title }) => title)).toEqual(["Future"]);
    expect((await gateway.call("home.status", {})).problems).toEqual([]);
    expect((await (await home.open()).call("sessions.records", {})).totalCount).toBe(1);
  });
});

describe("a remote gateway", () => {
  const message = (id: string, content: unknown, marks = {}) => ({
    role: "user",
    content,
    __openclaw: { id, ...marks },
  });

  async function attach(messages: object[]) {
    const standIn = await startStandIn();
    const session = { key: KEY, sessionId: "s1", displayName: "Tidemark" };
    standIn.answers["sessions.list"] = () => ({ sessions: [session] });
    standIn.answers["sessions.describe"] = () => ({ session });
    standIn.answers["chat.history"] = ({ limit, offset }) => {
      const end = messages.length - offset;
      return {
        messages: messages.slice(Math.max(0, end - limit), end),
        hasMore: end > limit,
        nextOffset: offset + limit,
      };
    };
    const home = new TestHome();
    const gateway = await openRemoteOpenClaw({ url: standIn.url, token: TOKEN, env: home.env });
    onTestFinished(() => gateway.close());
    const texts = async () => (await gateway.call("context.messages", { key: KEY })).messages.map(({ text }) => text);
    return { standIn, home, gateway, texts };
  }

  test("does not title a session after the client that last wrote to it", async () => {
    expect((await (await attach([])).gateway.call("sessions.get", { key: KEY })).title).toBe("Notes");
  });

  test("is listed as OpenClaw at its address, not as a folder that is yet to be made", async () => {
    const { standIn, gateway } = await attach([]);
    const [source] = await gateway.call("sources.list", {});
    expect(source).toMatchObject({ name: "OpenClaw", path: standIn.url, found: true, sessionCount: 1 });
  });

  test("lists every page of its sessions, and the archived ones", async () => {
    const { standIn, gateway } = await attach([]);
    standIn.answers["sessions.list"] = ({ offset, archived }) => ({
      sessions: [{ key: `agent:main:s${offset}${archived}`, sessionId: "s", archivedAt: archived ? 1 : undefined }],
      hasMore: offset < 1,
      nextOffset: offset + 1,
    });
    standIn.emit("sessions.changed", {});
    await expect
      .poll(async () => (await gateway.call("sessions.list", {})).counts)
      .toMatchObject({ recent: 2, archived: 2 });
  });

  test("pages through a long history once, and afterwards fetches only its end", async () => {
    const messages = Array.from({ length: 2100 }, (_, at) => message(`m${at}`, `${at}`));
    const { standIn, texts } = await attach(messages);
    expect(await texts()).toEqual(messages.map(({ content }) => content));
    messages.push(message("new", "newest"));
    standIn.emit("session.message", { sessionKey: KEY });
    await expect.poll(texts).toEqual(messages.map(({ content }) => content));
    expect(standIn.paramsOf("chat.history").map(({ limit }) => limit)).toEqual([1000, 1000, 1000, 50]);
  });

  test("invents no loss report for a summary that it was not sent, and a copy keeps what came before", async () => {
    const { home, gateway } = await attach([
      message("a", "before"),
      message("c", "", { kind: "compaction" }),
      message("b", "after"),
    ]);
    await expect(gateway.call("compaction.detail", { key: KEY, entryId: "c" })).rejects.toThrow("does not send");
    expect((await gateway.call("context.messages", { key: KEY })).problems).toEqual([
      expect.stringContaining("summary"),
    ]);
    const copy = await gateway.call("openclaw.continue", { key: KEY });
    const { messages } = await (await home.open({ home: copy.home })).call("context.messages", { key: copy.key });
    expect(messages.map(({ text }) => text)).toEqual(["before", "after"]);
  });

  test("is sent back a dropped rule once, and no old request", async () => {
    const key = KEY;
    const messages = [message("rule", "Never water the cactus."), message("old", "Send the invoice to Dana now.")];
    messages.push({ ...message("end", "Done."), role: "assistant" });
    const { standIn, gateway } = await attach(messages);
    standIn.answers["sessions.compact"] = () => {
      messages.push(message("c", "", { kind: "compaction" }));
      return { ok: true, compacted: true, result: { summary: "Chores.", firstKeptEntryId: "end" } };
    };
    standIn.answers["chat.send"] = ({ idempotencyKey: runId, message: text }) => {
      messages.push(message("back", text as string));
      standIn.emit("session.message", { sessionKey: key });
      standIn.emit("chat", { runId, sessionKey: key, state: "final" });
      return {};
    };
    await gateway.call("compaction.run", { key });
    const sendBack = (...factIds) => gateway.call("compaction.keep", { key, entryId: "c", factIds });
    await expect(sendBack("rule:0", "old")).rejects.toThrow("Only rules");
    await sendBack("rule:0");
    await expect
      .poll(async () => (await gateway.call("rules.list", { key })).rules)
      .toMatchObject([{ inContext: true }]);
    await sendBack("rule:0");
    expect(standIn.paramsOf("chat.send")).toMatchObject([
      { message: expect.stringContaining("- Never water the cactus.") },
    ]);
  });

  test("is given only the device token that it issued itself", async () => {
    const { home, standIn } = await attach([]);
    await (await openRemoteOpenClaw({ url: standIn.url, env: home.env })).close();
    const other = await startStandIn();
    await expect(openRemoteOpenClaw({ url: other.url, env: home.env })).rejects.toMatchObject({ code: "unauthorised" });
    expect(JSON.stringify(other.paramsOf("connect"))).not.toContain("device-token");
  });

  test.each([
    ["https://claw.example/#token=abc", { url: "wss://claw.example", secret: "abc" }],
    ["http://127.0.0.1:18789/base/?token=abc", { url: "ws://127.0.0.1:18789/base", secret: "abc" }],
    ["wss://name:word@claw.example", { url: "wss://claw.example", secret: undefined }],
  ])("reads the pasted address %s", (pasted, address) => {
    expect(remoteAddress(pasted)).toEqual(address);
  });
});
