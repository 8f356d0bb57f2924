import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { user } from "../testing/entries.ts";
import { TestHome } from "../testing/home.ts";
import { agentSettings, defaultAgentId } from "./agents.ts";
import { HomeConfig } from "./config.ts";

test("tidemark.json overlays openclaw.json, as people write them", () => {
  const home = new TestHome({ agents: { defaults: { compaction: { maxActiveTranscriptBytes: "20MB" } } } });
  home.write(
    "openclaw.json",
    "\uFEFF// mine\r\n{ theirs: 1, session: { maintenance: { pruneAfter: 7 } },\r\n agents: { defaults: { compaction: { mode: 'Safeguard', enabled: false, } } } }",
  );
  const { agents, session } = new HomeConfig(home.path).get();
  expect(agents.defaults.compaction).toMatchObject({
    mode: "safeguard",
    enabled: false,
    maxActiveTranscriptBytes: 20 * 2 ** 20,
  });
  expect(session.maintenance.pruneAfter).toBe(7 * 86_400_000);
});

test.each([
  [
    "openclaw.json",
    "{agents:{defaults:{compaction:{reserveTokens:'lots'}}}}",
    "openclaw.json: agents.defaults.compaction.reserveTokens should be a whole number",
  ],
  [
    "tidemark.json",
    "{session:{maintenance:{pruneAfter:'soon'}}}",
    'tidemark.json: session.maintenance.pruneAfter should be a duration such as "30d"',
  ],
  ["tidemark.json", "{session:{maintenance:{maxDiskBytes:'12 apples'}}}", "maxDiskBytes should be a size"],
  ["openclaw.json", "{session:", "openclaw.json cannot be read"],
])("a bad %s is named with its key, and sessions can still be browsed", async (file, content, message) => {
  const home = new TestHome();
  home.write(file, content);
  home.addSession("agent:main:main", [user("Hello")], { contextTokens: 8000 });
  const gateway = await home.open();
  expect((await gateway.call("home.status", {})).problems).toMatchObject([
    { kind: "config", message: expect.stringContaining(message), path: expect.stringContaining(file) },
  ]);
  expect((await gateway.call("sessions.list", {})).sessions).toHaveLength(1);
  expect(await gateway.call("context.gauge", { key: "main" })).toMatchObject({
    messageCount: 1,
    window: 8000,
  });
  const needingIt = content.includes("maintenance")
    ? gateway.call("cleanup.preview", {})
    : gateway.call("compaction.run", { key: "main", useModel: false });
  await expect(needingIt).rejects.toThrow(message);
});

test("settings are written to tidemark.json alone, checked first, and shown without secrets", async () => {
  const home = new TestHome();
  const theirs = JSON.stringify({
    gateway: { auth: { token: "hush" } },
    models: { providers: { p: { apiKey: "hush", models: [{ id: "m", headers: { a: "hush" } }] } } },
  });
  const base = home.write("openclaw.json", theirs);
  const gateway = await home.open();
  const set = (path, value) => gateway.call("settings.set", { changes: [{ path: path.split("."), value }] });
  const view = await set("agents.defaults.compaction.keepRecentTokens", 500);
  expect(view.origins["agents.defaults.compaction.keepRecentTokens"]).toBe("tidemark.json");
  expect(JSON.stringify(view)).not.toContain("hush");
  await expect(set("agents.defaults.compaction.mode", "fast")).rejects.toThrow("one of default, safeguard");
  await expect(set("plugins.modules", ["x.js"])).rejects.toThrow("cannot be changed from here");
  await set("agents.defaults.compaction.keepRecentTokens", null);
  expect(JSON.parse(readFileSync(`${home.path}/tidemark.json`, "utf8"))).toEqual({});
  expect(readFileSync(base, "utf8")).toBe(theirs);
});

test("a config file of over 4 MB is refused before it is parsed", async () => {
  const home = new TestHome();
  home.write("openclaw.json", `{${" ".repeat(5_000_000)}}`);
  const { problems } = await (await home.open()).call("home.status", {});
  expect(problems).toMatchObject([{ kind: "config", message: expect.stringContaining("larger than 4 MB") }]);
});

test("with no config, locks, maintenance and automation have OpenClaw's defaults, and nothing listens", () => {
  const { session, cron, hooks, agents } = new HomeConfig(new TestHome().path).get();
  expect(session.writeLock).toEqual({ acquireTimeoutMs: 60_000, staleMs: 1_800_000, maxHoldMs: 300_000 });
  expect(session.maintenance).toEqual({ mode: "enforce", pruneAfter: 30 * 86_400_000, maxEntries: 500 });
  expect(cron).toMatchObject({ sessionRetention: 86_400_000, runLog: { keepLines: 2000 } });
  expect([hooks.enabled, agents.defaults.heartbeat]).toEqual([false, undefined]);
  expect(agents.defaults.contextPruning.mode).toBe("off");
});

test("an agent's entry is laid over the defaults", () => {
  const own = { workspace: "desk", model: "b/2", sandbox: { workspaceAccess: "ro" }, heartbeat: { every: "1h" } };
  const list = [{ id: "ops", ...own }, { id: "Home", default: true }, { id: "spare" }];
  const { path } = new TestHome({ agents: { defaults: { model: "a/1" }, list } });
  const config = new HomeConfig(path).get();
  expect(defaultAgentId(config)).toBe("home");
  expect(["ops", "home", "spare"].map((id) => agentSettings(config, path, id))).toMatchObject([
    { workspace: join(path, "desk"), models: ["b/2"], workspaceAccess: "ro", heartbeatEvery: 3_600_000 },
    { workspace: join(path, "workspace"), models: ["a/1"], workspaceAccess: "rw", heartbeatEvery: undefined },
    { workspace: join(path, "workspace-spare") },
  ]);
});

test("session.store gives each agent its store, also one that config does not list", async () => {
  const home = new TestHome({ session: { store: "stores/{agentId}/rows.json" } });
  const { key } = await (await home.open()).call("sessions.create", { agentId: "ops" });
  expect(readFileSync(join(home.path, "stores/ops/rows.json"), "utf8")).toContain(key);
  expect((await (await home.open()).call("sessions.list", {})).sessions).toMatchObject([{ key }]);
});
