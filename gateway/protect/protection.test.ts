import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { ClaudeCodeLog } from "../testing/agent-logs.ts";
import { assistant, user } from "../testing/entries.ts";
import { TestHome, transcriptText } from "../testing/home.ts";
import { protectClaudeCode } from "./claude-code/protector.ts";
import { createProtection } from "./feature.ts";
import { createExtension } from "./pi/extension.ts";
import { protectPi } from "./pi/protector.ts";
import { BUNDLE } from "./protector.ts";
import { wrapText } from "./runtime/marks.ts";

const RULE = "Never restart the database.";

async function setUp() {
  const home = new TestHome();
  const write = (name, text) => {
    mkdirSync(dirname(join(home.root, name)), { recursive: true });
    writeFileSync(join(home.root, name), text);
  };
  const gateway = await home.open({ withPrograms: true });
  const { core } = gateway;
  const [claude, pi] = [protectClaudeCode(core), protectPi(core)];
  /** As a Tidemark whose bundles have this text. */
  const release = (text) => {
    for (const { id } of [claude, pi]) write(`bundles/${id}.cjs`, text);
    return createProtection({ ...core, protectors: [claude, pi], bundles: join(home.root, "bundles") }).handlers;
  };
  async function readLosses(key, entryId) {
    const { loss } = await gateway.call("compaction.detail", { key, entryId });
    return loss.counts.rule;
  }
  return { gateway, write, pi, release, readLosses };
}

/** pi, as far as the extension sees it. */
function runPi(folder, text) {
  const [header, ...entries] = text.trim().split("\n").map(JSON.parse);
  const sessionManager = { getSessionId: () => "p1", getHeader: () => header, getBranch: vi.fn(() => entries) };
  const handlers = {};
  createExtension(folder)({ on: (name, handle) => Object.assign(handlers, { [name]: handle }) });
  async function request() {
    const messages = [{ role: "compactionSummary", summary: "", timestamp: Date.parse(entries.at(-1).timestamp) }];
    await handlers.context({ messages }, { sessionManager });
    return messages[0].summary.trim();
  }
  void handlers.session_start({}, { sessionManager });
  onTestFinished(() => handlers.session_shutdown());
  return { request, readBranch: sessionManager.getBranch };
}

test("what pi's extension adds is counted in the gauge, the context, the rules and the losses, until Off", async () => {
  const { gateway, write, pi, release, readLosses } = await setUp();
  const key = "pi:p1";
  const compaction = { type: "compaction", id: "c", summary: "Work goes on.", firstKeptEntryId: "c" };
  const text = transcriptText([user(RULE), assistant("Understood."), compaction]);
  write(".pi/agent/sessions/--work--/2027-01-01T09-00-00-000Z_p1.jsonl", text);
  const handlers = release("first");
  const alone = await gateway.call("context.gauge", { key });
  expect(await readLosses(key, "c")).toMatchObject({ lost: 1 });
  expect(await handlers["protect.set"]({ id: "pi", on: true })).toMatchObject({ state: "waiting" });

  const { request, readBranch } = runPi(pi.folder, text);
  readBranch.mockClear();
  const added = await request();
  // The text was made at the start.
  expect(readBranch).not.toHaveBeenCalled();
  expect(added).toContain(RULE);
  expect((await gateway.call("context.messages", { key })).messages.at(-1).text).toBe(added);
  const gauge = await gateway.call("context.gauge", { key });
  expect(gauge.categories.summary - alone.categories.summary).toBeGreaterThan(40);
  expect(await gateway.call("rules.list", { key })).toMatchObject({ delivers: true, rules: [{ inContext: true }] });
  expect(await readLosses(key, "c")).toMatchObject({ lost: 0 });

  expect(await request()).toBe(added);
  await gateway.call("rules.add", { key, text: "Ask Dana first." });
  await vi.waitFor(() => expect(readBranch).toHaveBeenCalled());
  expect(await request()).toContain("Ask Dana first.");
  expect(await handlers["protect.session"]({ key })).toMatchObject({
    agent: { state: "protected" },
    runs: [{ occasion: "start" }, { occasion: "edit" }],
  });

  await handlers["protect.set"]({ id: "pi", on: false });
  expect(existsSync(pi.folder)).toBe(false);
  expect(await gateway.call("context.gauge", { key })).toEqual(alone);
});

test("a rule that a hook put back is no loss, and is not found a second time", async () => {
  const { gateway, write, readLosses } = await setUp();
  const log = new ClaudeCodeLog();
  log.user(RULE);
  log.reply(["Understood."]);
  const id = log.compact("Work goes on.");
  log.add("attachment", { attachment: { type: "hook_additional_context", content: [wrapText([`- ${RULE}`])] } });
  write(`.claude/projects/-work/${log.sessionId}.jsonl`, log.text);
  const key = `claude-code:${log.sessionId}`;
  expect(await readLosses(key, id)).toMatchObject({ total: 1, lost: 0 });
  expect((await gateway.call("rules.list", { key })).rules).toMatchObject([{ entryId: "line-0", inContext: true }]);
});

test("a newer Tidemark updates what is installed, and installs nothing else", async () => {
  const { pi, release } = await setUp();
  await release("first")["protect.set"]({ id: "pi", on: true });
  const handlers = release("second");
  expect(await handlers["protect.list"]({})).toMatchObject([{ state: "off" }, { state: "waiting" }]);
  expect(readFileSync(join(pi.folder, BUNDLE), "utf8")).toBe("second");
  await expect(handlers["protect.set"]({ id: "cursor", on: true })).rejects.toThrow("claude-code, pi");
});
