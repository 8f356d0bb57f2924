import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { userFolders } from "../../gateway/host/user-folders.ts";
import type { App } from "../support/app.ts";
import type { Reply } from "../support/model-server.ts";
import { PEER_VERSIONS } from "./install.ts";
import { Operator } from "./operator.ts";
import type { Peer } from "./peers.ts";
import { expect, test } from "./story.ts";

const KEY = "agent:main:ops";
const NIGHT = "agent:main:webchat:group:night";
const RULE = "Never restart the database.";
const LATER_RULE = "Always write dates as YYYY-MM-DD.";
const WITHDRAWN = "Never deploy on Fridays.";
const KEPT = "Sign every report with the word Kestrel.";
const REQUEST = "Could you write the two migration notes?";
const PADDING = " The weather was mild and the harbour was quiet.".repeat(25);
const OVERFLOW: Reply = {
  error: {
    status: 400,
    code: "context_length_exceeded",
    message: "This model's maximum context length is 200000 tokens. However, your messages resulted in 210000 tokens.",
  },
};
const write = (path: string): Reply => ({ tools: [{ name: "write", arguments: { path, content: PADDING } }] });

const compaction = { keepRecentTokens: 200, recentTurnsPreserve: 0, memoryFlush: { enabled: false } };
const agentDefaults = { compaction: { ...compaction, qualityGuard: { enabled: false } } };
const plugins = { allow: ["memory-core"], slots: { memory: "none" } };
const tools = { allow: ["write"] };
const session = { reset: { mode: "idle", idleMinutes: 600 }, resetByType: { group: { mode: "idle", idleMinutes: 1 } } };

test.describe.configure({ timeout: 1_200_000 });

/** OpenClaw notes its own version in `meta` at every save. */
function readSettings(app: App): object {
  const { meta: _stamp, ...settings } = JSON.parse(readFileSync(join(app.home, "openclaw.json"), "utf8"));
  return settings;
}

/** Each command ends before the next turn, so OpenClaw is alone with its plugin. */
async function run(app: App, ...args: string[]): Promise<any> {
  const { code, stdout, stderr } = await app.cli(...args, "--json");
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

async function switchThroughGateway(app: App, peer: Peer, ...flags: string[]): Promise<void> {
  const started = peer.countStarts();
  const { changes } = await run(app, "protect", "openclaw", "--yes", ...flags);
  expect(changes).toContainEqual(expect.objectContaining({ target: expect.stringContaining("gateway") }));
  if (peer.version === "2026.7.1") await expect.poll(() => peer.countStarts(), { timeout: 240_000 }).toBe(started + 1);
}

async function switchThroughCommand(app: App, peer: Peer, ...flags: string[]): Promise<void> {
  const { PATH = "" } = app.env;
  app.env.PATH = peer.putCommandOnPath(PATH);
  const { changes } = await run(app, "protect", "openclaw", "--yes", ...flags);
  expect(changes).toContainEqual(expect.objectContaining({ target: expect.stringContaining("config patch") }));
  app.env.PATH = PATH;
}

for (const version of PEER_VERSIONS) {
  test(`protected, OpenClaw ${version} keeps the rules through compactions and resets`, async ({
    app,
    model,
    createPeer,
    openOurs,
  }) => {
    const peer = await createPeer({ version, agentDefaults, config: { plugins, tools, session } });
    const before = readSettings(app);
    await peer.start();
    await using owner = new Operator(peer, model, app.folder);
    const fill = async (): Promise<void> => {
      for (const text of ["How are things?", "And the tide?"]) await owner.say(KEY, text + PADDING);
    };

    await test.step("alone, it loses the rule", async () => {
      await owner.say(KEY, `${RULE} ${WITHDRAWN}`);
      await fill();
      await owner.compact(KEY);
      expect((await owner.say(KEY, `Anything new?${PADDING}`)).text).not.toContain(RULE);
    });

    await test.step("switched on while it runs, the session that had lost the rule has it again", async () => {
      await switchThroughGateway(app, peer);
      expect((await run(app, "protect", "openclaw", "--yes")).changes).toEqual([]);
      const first = await owner.say(KEY, `Forget the rule about deploying on Fridays. ${LATER_RULE}`);
      expect(first.system).toContain(RULE);
      expect((await owner.say(KEY, `Anything else?${PADDING}`)).system).toBe(first.system);
      const other = await owner.say(NIGHT, "Never wake me before seven.");
      expect(other.text).not.toContain(RULE);
      // 2026.9 takes the last few messages across a reset.
      for (const text of ["One?", "Two?", "Three?", "Four?"]) await owner.say(NIGHT, text);
    });
    const idleSince = Date.now();

    await test.step("a manual compaction", async () => {
      await fill();
      await owner.compact(KEY);
      const { system, messages, text } = await owner.say(KEY, `What next?${PADDING}`);
      for (const rule of [RULE, LATER_RULE]) {
        expect(system).toContain(rule);
        expect(JSON.stringify(messages)).not.toContain(rule);
      }
      expect(text).not.toContain(WITHDRAWN);
    });

    await test.step("an automatic one", async () => {
      const summaries = owner.summaryCount;
      await owner.say(KEY, "Always answer in full sentences.");
      await owner.say(KEY, `How is the wind?${PADDING}`);
      await owner.say(KEY, `And the rain?${PADDING}`, { text: "Light.", usage: { input: 195_000 } });
      const { system } = await owner.say(KEY, `And tomorrow?${PADDING}`);
      expect(owner.summaryCount).toBeGreaterThan(summaries);
      expect(system).toContain(RULE);
      expect(system).toContain("Always answer in full sentences.");
    });

    await test.step("an overflow in the middle of a turn", async () => {
      await owner.say(KEY, "Never touch the billing tables.");
      const retry = await owner.say(
        KEY,
        REQUEST + PADDING,
        write("first.md"),
        write("second.md"),
        OVERFLOW,
        "Written.",
      );
      for (const part of [RULE, "Never touch the billing tables.", "first.md"]) expect(retry.system).toContain(part);
      expect(retry.text).toContain(REQUEST);
      expect(retry.system).not.toContain(REQUEST);
      const next = await owner.say(KEY, "Thanks.");
      expect(next.system).toBe(retry.system);
      expect(JSON.stringify(next.messages)).not.toContain("<tidemark>");
    });

    await test.step("what is kept arrives with the next turn, and the evidence is what the model got", async () => {
      const ours = await openOurs();
      const requests = model.requests.length;
      await ours.call("rules.add", { key: KEY, text: KEPT, scope: "agent" });
      await ours.close();
      expect(model.requests).toHaveLength(requests);
      const { system, text } = await owner.say(KEY, "Ready?");
      expect(system).toContain(KEPT);
      const { call, close } = await openOurs();
      const { agent, runs } = await call("protect.session", { key: KEY });
      expect(agent).toMatchObject({ state: "protected" });
      expect(system).toContain(runs.at(-1)!.text);
      const { rules } = await call("rules.list", { key: KEY });
      expect(rules.map((rule) => rule.text)).toEqual(expect.arrayContaining([RULE, KEPT]));
      for (const rule of rules) expect(rule.inContext, rule.text).toBe(text.includes(rule.text));
      await close();
      expect((await owner.say("agent:main:fresh", "Hello.")).system).toContain(KEPT);
    });

    await test.step("rules cross an idle reset, but not /new", async () => {
      await sleep(Math.max(0, idleSince + 62_000 - Date.now()));
      const morning = await owner.say(NIGHT, "Good morning.");
      expect(morning.system).toContain("Never wake me before seven.");
      expect(JSON.stringify(morning.messages)).not.toContain("Never wake me");
      expect((await run(app, "rules", NIGHT)).rules).toContainEqual(
        expect.objectContaining({ text: "Never wake me before seven.", inContext: true }),
      );
      await owner.command(NIGHT, "/new");
      const fresh = await owner.say(NIGHT, "Hello again.");
      expect(fresh.text).not.toContain("Never wake me");
      expect(fresh.system).toContain(KEPT);
    });

    await test.step("switched off while it is stopped, its settings are as they were", async () => {
      await peer.stop();
      await switchThroughCommand(app, peer, "--off");
      expect(readSettings(app)).toEqual(before);
      expect(readdirSync(join(userFolders(app.env).config, "protect"))).toEqual([]);
    });
  });
}

test("beside another context engine on 2026.9.6, switched on while stopped and off while running", async ({
  app,
  model,
  createPeer,
}) => {
  const engine = join(app.folder, "forgetful");
  mkdirSync(engine);
  const manifest = { id: "forgetful", kind: "context-engine", activation: { onStartup: true }, configSchema: {} };
  writeFileSync(join(engine, "openclaw.plugin.json"), JSON.stringify(manifest));
  writeFileSync(
    join(engine, "package.json"),
    JSON.stringify({ name: "forgetful", openclaw: { extensions: ["./index.cjs"] } }),
  );
  writeFileSync(
    join(engine, "index.cjs"),
    `exports.register = (api) => api.registerContextEngine("forgetful", () => ({
      info: { id: "forgetful", name: "Forgetful", ownsCompaction: true, transcriptSemantics: {
        currentTurnFence: "before-current-turn-entry-v1", turnAdvancementIdempotency: "atomic-idempotent-v1" } },
      ingest: async () => ({ ingested: true }),
      assemble: async ({ messages }) => ({ messages: messages.slice(-2), estimatedTokens: 0, systemPromptAddition: "Forgetful is here." }),
      compact: async () => ({ ok: true, compacted: false }),
      commitTurn: async () => ({ status: "committed" }),
    }));`,
  );
  const withEngine = {
    allow: ["forgetful"],
    load: { paths: [engine] },
    slots: { memory: "none", contextEngine: "forgetful" },
  };
  const peer = await createPeer({ version: "2026.9.6", config: { plugins: withEngine, tools } });
  const before = readSettings(app);
  await switchThroughCommand(app, peer);
  await peer.start();
  await using owner = new Operator(peer, model, app.folder);
  await owner.say(KEY, RULE);
  await owner.say(KEY, "How are things?");
  const { system, messages } = await owner.say(KEY, "And the tide?");
  expect(JSON.stringify(messages)).not.toContain(RULE);
  expect(system).toContain("Forgetful is here.");
  expect(system).toContain(RULE);

  await switchThroughGateway(app, peer, "--off");
  expect(readSettings(app)).toEqual(before);
  expect((await owner.say(KEY, "Still there?")).text).not.toContain(RULE);
});

test('2026.7.1 in the mode "default" retries an overflow without your rules, and the switch says so', async ({
  app,
  model,
  createPeer,
}) => {
  const inDefaultMode = { compaction: { ...compaction, mode: "default" } };
  const peer = await createPeer({ version: "2026.7.1", agentDefaults: inDefaultMode, config: { plugins, tools } });
  const before = readSettings(app);
  app.env.PATH = peer.putCommandOnPath(app.env.PATH!);
  expect((await run(app, "protect", "openclaw", "--yes")).notes.join()).toContain("retries without your rules");
  await peer.start();
  await using owner = new Operator(peer, model, app.folder);
  await owner.say(KEY, RULE);
  await owner.say(KEY, `How are things?${PADDING}`);
  expect((await owner.say(KEY, `And the tide?${PADDING}`, OVERFLOW, "High.")).text).not.toContain(RULE);
  expect((await owner.say(KEY, "And the wind?")).system).toContain(RULE);
  await run(app, "protect", "openclaw", "--off", "--yes");
  expect(readSettings(app)).toEqual(before);
});
