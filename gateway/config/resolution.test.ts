// biome-ignore-all lint/suspicious/noTemplateCurlyInString: config names variables this way
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chooseHome } from "../home/choose.ts";
import { resetPolicyFor } from "../home/lifecycle/freshness.ts";
import { DAY } from "../shared/units.ts";
import { user } from "../testing/entries.ts";
import { TestHome } from "../testing/home.ts";
import { agentSettings, defaultAgentId, resolveModelAlias, signsInBySubscription } from "./agents.ts";
import { HomeConfig } from "./config.ts";

function homeWith(files, env = {}) {
  const home = new TestHome();
  for (const [name, value] of Object.entries(files))
    home.write(name, typeof value === "string" ? value : JSON.stringify(value));
  return { home, config: new HomeConfig(home.path, env) };
}

test("cleanup keeps sessions for as long as an included file says, and follows its edits", async () => {
  const { home } = homeWith({
    "openclaw.json": { session: { $include: "./parts/session.json5" } },
    "parts/session.json5": "{ maintenance: { pruneAfter: '3650d' } }",
  });
  home.addSession("agent:main:old", [user("Hello")], { updatedAt: Date.now() - 90 * DAY });
  const gateway = await home.open();
  expect(JSON.stringify(await gateway.call("cleanup.preview", {}))).not.toContain("agent:main:old");
  home.write("parts/session.json5", "{ maintenance: { pruneAfter: '60d' } }");
  expect(JSON.stringify(await gateway.call("cleanup.preview", {}))).toContain("agent:main:old");
});

test.each([
  ["plainly", (text) => text],
  ["with a BOM", (text) => `\uFEFF${text}`],
  ["with CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["with CR", (text) => text.replaceAll("\n", "\r")],
  ["with comments", (text) => (text.startsWith("{") ? `// mine\n${text} /* end */` : `# mine\n${text}`)],
])("includes nest, merge in order and join lists, saved %s", (_, save) => {
  const { config } = homeWith({
    "openclaw.json": save("{\n$include: ['a.json5', 'sub/b.json5'],\nsession: { mainKey: '${KEY}' },\n}"),
    "a.json5": save("{\nagents: { list: [{ id: 'a' }] },\nsession: { mainKey: 'a', idleMinutes: 1 } }"),
    "sub/b.json5": save("{\nagents: { list: [{ $include: 'c.json5' }] },\nsession: { idleMinutes: 2 } }"),
    "sub/c.json5": save("{ id: 'c' }\n"),
    ".env": save("KEY=desk\nOTHER=1\n"),
  });
  expect(config.get()).toMatchObject({
    agents: { list: [{ id: "a" }, { id: "c" }] },
    session: { mainKey: "desk", idleMinutes: 2 },
  });
});

const chainOf = (length, times) =>
  Object.fromEntries(
    Array.from({ length }, (_, at) => [at || "a", at + 1 < length ? { $include: Array(times).fill(`${at + 1}`) } : {}]),
  );

test.each([
  ["is missing", {}, "no file can be read there"],
  ["is a folder", { "a/b": {} }, "no file can be read there"],
  ["is empty", { a: "\n" }, "which is empty"],
  ["is cut short", { a: "{ session:" }, "a cannot be read"],
  ["leads back", { a: { $include: "openclaw.json" } }, "leads back to"],
  ["leaves the folder", { a: { $include: "../elsewhere" } }, "OPENCLAW_INCLUDE_ROOTS"],
  ["is no path", { a: { $include: 7 } }, "should be a path"],
  ["nests too deep", chainOf(11, 1), "more than 10 files deep"],
  ["multiplies", chainOf(10, 10), "more than 1000"],
])("an include that %s is named, and no default takes its place", (_, files, message) => {
  expect(() => homeWith({ "openclaw.json": { $include: "a" }, ...files }).config.get()).toThrow(message);
});

test("a bad value is blamed on the included file that has it", () => {
  const { home, config } = homeWith({
    "openclaw.json": { session: { $include: ["a", "b"], mainKey: 1 } },
    a: { maintenance: { $include: "c" }, idleMinutes: "overridden" },
    b: { idleMinutes: "soon" },
    c: { maxEntries: "many" },
  });
  expect(config.problem()?.match(/^.*?: \S+/gm)).toEqual([
    `${join(home.path, "openclaw.json")}: session.mainKey`,
    `${join(home.path, "b")}: session.idleMinutes`,
    `${join(home.path, "c")}: session.maintenance.maxEntries`,
  ]);
});

test("an include outside the home is read only from a named root, also through a link", () => {
  const { home, config } = homeWith({ "openclaw.json": { session: { $include: "link" } } });
  writeFileSync(join(home.root, "shared"), "{ mainKey: 'desk' }");
  symlinkSync(join(home.root, "shared"), join(home.path, "link"));
  expect(config.problem()).toContain("outside the config's folder");
  expect(new HomeConfig(home.path, { OPENCLAW_INCLUDE_ROOTS: home.root }).get().session.mainKey).toBe("desk");
});

test("variables come from the environment, then .env, then config, and Settings shows none of their values", async () => {
  const baseUrl = "http://${A}/${B}/${C}/${D}/${UNSET}/$${A}";
  const env = { A: "hush-user", B: " " };
  const { home, config } = homeWith(
    {
      "openclaw.json": {
        env: { vars: { A: "no", B: "no", C: "hush-vars" }, D: "hush-old" },
        models: { providers: { p: { baseUrl, apiKey: "${B}" } } },
      },
      ".env": 'A=no\nexport B="hush-file"',
    },
    env,
  );
  expect(config.get().models.providers.p).toMatchObject({
    baseUrl: "http://hush-user/hush-file/hush-vars/hush-old/${UNSET}/${A}",
    apiKey: "${B}",
  });
  expect(config.borrowedVariables()).toEqual(["A"]);
  expect(config.variables().B).toBe("hush-file");
  const view = await (await home.open({ env: { ...home.env, ...env } })).call("settings.get", {});
  expect(view.values["models.providers.p.baseUrl"]).toBe(baseUrl);
  expect(JSON.stringify(view)).not.toContain("hush");
});

test("what OpenClaw 2026.9 writes is accepted", () => {
  const { config } = homeWith({
    "openclaw.json": {
      auth: { profiles: { "openai:me": { provider: "openai", mode: "oauth" }, k: { provider: "x", mode: "api_key" } } },
      session: {
        reset: { mode: "none" },
        resetByType: { group: { atHour: 6 } },
        maintenance: { maxDiskBytes: false, highWaterBytes: "2g" },
      },
    },
  });
  expect(config.problem()).toBeUndefined();
  expect(config.get().session.maintenance).toMatchObject({ maxDiskBytes: 0, highWaterBytes: 2 * 2 ** 30 });
  const keys = ["agent:main:main", "agent:main:telegram:group:1"];
  expect(keys.map((key) => resetPolicyFor(config.get(), key, { sessionId: "s" }).atHour)).toEqual([undefined, 6]);
  expect(["openai", "x"].map((id) => signsInBySubscription(config.get(), id))).toEqual([true, false]);
});

test("a value that we do not know stops only what needs it, and Settings can override it", async () => {
  const { home, config } = homeWith({
    "openclaw.json": {
      agents: { defaults: { contextTokens: 9000, compaction: { mode: "clever" } } },
      session: { reset: { mode: "weekly" }, maintenance: { pruneAfter: "a decade" } },
    },
  });
  home.addSession("agent:main:main", [user("word ".repeat(3000)), user("Hello")]);
  const gateway = await home.open();
  expect(config.problem()?.split("\n")).toHaveLength(3);
  expect(config.get().session.reset).toEqual({ mode: "none" });
  expect(await gateway.call("context.gauge", { key: "main" })).toMatchObject({ window: 9000 });
  await gateway.call("compaction.run", { key: "main", useModel: false, dryRun: true });
  await expect(gateway.call("cleanup.preview", {})).rejects.toThrow("openclaw.json: session.maintenance.pruneAfter");
  await gateway.call("settings.set", { changes: [{ path: ["session", "maintenance", "pruneAfter"], value: "9d" }] });
  await gateway.call("cleanup.preview", {});
});

test.each([
  [{ agents: { entries: { ops: { sandbox: { workspaceAccess: "some" } } } } }, "agents.entries.ops.sandbox.workspace"],
  [{ agents: { list: [{ id: 7 }] } }, "agents.list.0.id should be text"],
  [{ agents: { list: [null] } }, "agents.list.0 should be an object"],
  [{ agents: 7 }, "agents should be an object"],
])("no default grants what a bad value may have denied: %j", (written, message) => {
  const { home, config } = homeWith({ "openclaw.json": written });
  expect(() => agentSettings(config.get(), home.path, "ops").workspaceAccess).toThrow(message);
});

const small = { baseUrl: "http://127.0.0.1:9/v1", models: [{ id: "small", contextWindow: 32_000 }] };

test("an agent in agents.entries has its own model, by alias too, and so its own window", async () => {
  const { home, config } = homeWith({
    "openclaw.json": {
      models: { providers: { p: small } },
      agents: {
        defaults: {
          model: "openai/gpt-4o",
          models: { "p/small": { alias: "Tiny" } },
          compaction: { model: "tiny" },
          systemAgent: { agentId: "main" },
        },
        entries: { ops: { model: "tiny" }, main: {} },
      },
    },
  });
  home.addSession("agent:ops:main", [user("Hello")]);
  expect(await (await home.open()).call("context.gauge", { key: "agent:ops:main" })).toMatchObject({ window: 32_000 });
  expect(defaultAgentId(config.get())).toBe("main");
  expect(config.get().agents.defaults.compaction.model).toBe("p/small");
  expect(["p/tiny", "q/tiny"].map((ref) => resolveModelAlias(config.get(), ref))).toEqual(["p/small", "q/tiny"]);
});

test.each([
  [{ entries: { a: { model: "p/1" } } }, { list: [{ id: "b" }] }, [{ id: "b" }]],
  [{ list: [{ id: "a", model: "p/1" }] }, { entries: { b: {} } }, [{ id: "a", model: "p/1" }, { id: "b" }]],
  [{ list: [{ id: "x" }], entries: { a: {} } }, {}, [{ id: "a" }]],
])("the two files may spell agents differently: %j under %j", (theirs, ours, list) => {
  const { config } = homeWith({ "openclaw.json": { agents: theirs }, "tidemark.json": { agents: ours } });
  expect(config.get().agents.list).toEqual(list);
});

test("the window that OpenClaw recorded beats the catalogue's, unless the model has changed since", async () => {
  const list = [{ id: "main" }, { id: "ops", contextTokens: 20_000 }];
  const { home } = homeWith({ "openclaw.json": { agents: { defaults: { model: "openai/gpt-4o" }, list } } });
  const ranWith = (model) => ({ modelProvider: "openai", model, contextTokens: 32_000 });
  home.addSession("agent:main:same", [user("Hello")], ranWith("gpt-4o"));
  home.addSession("agent:main:other", [user("Hello")], ranWith("gpt-4"));
  home.addSession("agent:ops:capped", [user("Hello")]);
  const { call } = await home.open();
  const windows = ["agent:main:same", "agent:main:other", "agent:ops:capped"].map(
    async (key) => (await call("context.gauge", { key })).window,
  );
  expect(await Promise.all(windows)).toEqual([32_000, 128_000, 20_000]);
});

test("OPENCLAW_PROFILE chooses that profile's home, and never the default one in its place", () => {
  const { root, env } = new TestHome();
  for (const name of [".openclaw", ".openclaw-work"]) mkdirSync(join(root, name));
  const chosen = ["work", "Default", "absent"].map((name) => chooseHome("", { ...env, OPENCLAW_PROFILE: name }).path);
  expect(chosen).toEqual([".openclaw-work", ".openclaw", ".tidemark"].map((name) => join(root, name)));
});

test("a key that only looks like one with a stand-in is reported, and reading ends", () => {
  const { config } = homeWith({ "openclaw.json": { session: { resetByChannel: { "chat.mode": 5 } } } });
  expect(config.problem()).toContain("should be an object");
});
