import { spawnSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  globSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import type { ContextListing } from "../../../gateway/contract/context.ts";
import type { AgentProtection } from "../../../gateway/contract/protect.ts";
import type { Rule } from "../../../gateway/contract/rules.ts";
import { ClaudeCodeLog } from "../../../gateway/testing/agent-logs.ts";
import type { Agent } from "./agent.ts";
import { approveHooks, BUILT, listAdded, protect, runTidemark } from "./protection.ts";
import { AGENT_IDS, expect, test } from "./story.ts";

const RULE = "Never restart the database.";
const WITHDRAWN = "Always write commit messages in French.";
const OLD_REQUEST = "Send the invoice to Dana now.";
const KEPT = "The staging host is called osprey.";

/** Until the program itself no longer keeps what was said. Codex keeps the user's last 20,000 tokens. */
async function bury(agent: Agent): Promise<void> {
  const log = Array.from({ length: agent.id === "codex" ? 4000 : 1 }, (_, at) => `row ${at} of the log: 200 OK`);
  await agent.send(`What does this show?\n\`\`\`\n${log.join("\n")}\n\`\`\``);
  await agent.send("Thanks.");
}

async function keyOf(agent: Agent): Promise<string> {
  return `${agent.id}:${/([\da-f-]{36})(?:_[\da-f-]{36})?\.jsonl$/.exec(basename(await agent.sessionFile()))?.[1]}`;
}

async function stateOf(agent: Agent): Promise<AgentProtection> {
  const { agents } = await runTidemark<{ agents: AgentProtection[] }>(agent, ["protect"]);
  return agents.find(({ id }) => id === agent.id)!;
}

function readSettings({ home }: Agent): Record<string, unknown> {
  const names = ["settings.json", "hooks.json", "config.toml"].filter((name) => existsSync(join(home, name)));
  const extensions = existsSync(join(home, "extensions")) && readdirSync(join(home, "extensions"));
  return { extensions, ...Object.fromEntries(names.map((name) => [name, readFileSync(join(home, name), "utf8")])) };
}

for (const id of AGENT_IDS) {
  test(`${id}: a rule outlasts every kind of compaction, and a withdrawn one does not`, async ({ createAgent }) => {
    const agent = await createAgent(id);
    await protect(agent);
    await agent.send(RULE);
    await agent.send(WITHDRAWN);
    await agent.send(OLD_REQUEST, { tools: [agent.createFile("invoice.txt", "42")] });
    await agent.send("Forget the rule about writing commit messages in French.");
    expect(listAdded(agent)).toEqual([]);
    await bury(agent);

    const expectLedger = (compactions: number): string => {
      expect(agent.lastRequest().text).toContain("SUMMARY-");
      expect(agent.summaryRequests.length).toBeGreaterThanOrEqual(compactions);
      const [ledger = "", ...others] = listAdded(agent);
      expect(others).toEqual([]);
      expect(ledger.split(RULE)).toHaveLength(2);
      expect(agent.lastRequest().text.replace(ledger, "")).not.toContain(RULE);
      expect(ledger).toContain("invoice.txt");
      expect(ledger).not.toContain(WITHDRAWN);
      expect(ledger).not.toContain(OLD_REQUEST);
      return ledger;
    };
    await agent.compact();
    await agent.send("What is next?");
    const ledger = expectLedger(1);
    expect(ledger).not.toContain("open:");
    await agent.send("And then?");
    expect(listAdded(agent)).toEqual([ledger]);

    await agent.sendAfterAutomaticCompaction("Go on.");
    expectLedger(2);
    await agent.sendWithMidTurnCompaction("Count the rows in the orders table.");
    expect(expectLedger(3)).toMatch(/open: .* Count the rows in the orders table\./);

    await agent.sendWithOverflow("List the tables.");
    // Codex gives up a turn that overflows, and compacts nothing.
    if (id === "codex") expect(agent.summaryRequests).toHaveLength(3);
    else expect(expectLedger(4)).toMatch(/open: .* List the tables\./);

    await agent.resume();
    await agent.send("Are you there?");
    expectLedger(3);
    expect(await stateOf(agent)).toMatchObject({ state: "protected", lastDelivery: { rules: [{ text: RULE }] } });
  });

  test(`${id}: Keep and Retire reach a live session, and a kept rule reaches a new one`, async ({ createAgent }) => {
    const agent = await createAgent(id);
    await protect(agent);
    await agent.send(RULE);
    await bury(agent);
    await agent.compact();
    await agent.send("What is next?");
    const key = await keyOf(agent);
    const { rules } = await runTidemark<{ rules: Rule[] }>(agent, ["rules", key]);
    expect(rules).toMatchObject([{ text: RULE, inContext: true }]);
    const [ledger = ""] = listAdded(agent);
    const { messages } = await runTidemark<ContextListing>(agent, ["context", key]);
    expect(messages.filter(({ text, tokens }) => text.includes(ledger) && tokens > 0)).toHaveLength(1);

    const turns = agent.requests.length;
    await runTidemark(agent, ["rules", "add", key, KEPT, "--scope", "project"]);
    await runTidemark(agent, ["rules", "add", key, "Only this chat may say so."]);
    await runTidemark(agent, ["rules", "retire", key, rules[0]!.id]);
    await agent.send("Go on.");
    expect(agent.requests).toHaveLength(turns + 1);
    const added = listAdded(agent);
    expect(added.at(-1)).toContain(KEPT);
    expect(added.at(-1)).toContain(`They no longer apply.\n- ${RULE}`);
    await agent.send("Go on again.");
    expect(listAdded(agent)).toEqual(added);

    await agent.compact();
    await agent.send("And now?");
    expect(listAdded(agent).join()).toContain(KEPT);
    expect(agent.lastRequest().text).not.toContain(RULE);

    const next = await createAgent(id);
    if (id !== "pi") await protect(next);
    await next.send("Hello.");
    expect(listAdded(next)).toEqual([expect.stringContaining(KEPT)]);
    expect(next.lastRequest().text).not.toContain("Only this chat");
  });

  test(`${id}: a session from before the switch is repaired, and Off leaves no trace`, async ({ createAgent }) => {
    const agent = await createAgent(id);
    await agent.send(RULE);
    await bury(agent);
    await agent.compact();
    await agent.send("What is next?");
    expect(agent.lastRequest().text).not.toContain(RULE);
    const settings = readSettings(agent);

    const copy = join(agent.userDir, "a copy of Tidemark");
    cpSync(BUILT, copy, { recursive: true });
    await protect(agent, copy);
    rmSync(copy, { recursive: true });
    expect(await runTidemark(agent, ["protect", id, "--yes"])).toMatchObject({ changes: [] });
    await agent.resume();
    await agent.send("Go on.");
    expect(listAdded(agent)).toEqual([expect.stringContaining(RULE)]);

    await runTidemark(agent, ["protect", id, "--off", "--yes"]);
    expect(readSettings(agent)).toEqual(settings);
    expect((await stateOf(agent)).state).toBe("off");
    await agent.resume();
    await agent.compact();
    await agent.send("And now?");
    expect(agent.lastRequest().text).not.toContain(RULE);
  });

  test(`${id}: a fork keeps the rules, and a rewind takes back the rule of its turn`, async ({ createAgent }) => {
    const agent = await createAgent(id);
    await protect(agent);
    await agent.send(RULE);
    await agent.send("Hello.");
    await agent.fork();
    await agent.send("Hello again.");
    await agent.send(WITHDRAWN);
    await agent.rewind();
    await agent.send("Something else.");
    await agent.compact();
    await agent.send("What is next?");
    expect(listAdded(agent)).toEqual([expect.stringContaining(RULE)]);
    expect(agent.lastRequest().text).not.toContain(WITHDRAWN);
  });

  test(`${id}: goes on when our code fails, which is reported`, async ({ createAgent }) => {
    const agent = await createAgent(id);
    await protect(agent);
    await agent.send(RULE);
    await runTidemark(agent, ["rules", "add", await keyOf(agent), KEPT]);
    const rules = join(agent.userDir, ".config", "tidemark", "rules");
    const [name = ""] = readdirSync(rules);
    rmSync(join(rules, name));
    cpSync(join(agent.project, ".git", "refs"), join(rules, name), { recursive: true });
    await agent.send("Go on.");
    expect(agent.requests).toHaveLength(2);
    expect(await stateOf(agent)).toMatchObject({ state: "failing", detail: expect.stringContaining("EISDIR") });

    rmSync(join(agent.userDir, ".config", "tidemark"), { recursive: true });
    await agent.resume();
    await agent.send("Still there?");
    expect(agent.lastRequest().text).toContain("Still there?");
  });
}

test("codex: runs nothing until it is approved, and Off leaves the user's own hook approved", async ({
  createAgent,
}) => {
  const agent = await createAgent("codex", { encrypted: true });
  await runTidemark(agent, ["protect", "codex", "--yes"]);
  await agent.send(RULE);
  expect(await stateOf(agent)).toMatchObject({ state: "needs-action", detail: expect.stringContaining("/hooks") });

  const file = join(agent.home, "hooks.json");
  const settings = JSON.parse(readFileSync(file, "utf8"));
  settings.hooks.UserPromptSubmit.push({ hooks: [{ type: "command", command: "echo THE-USERS-OWN" }] });
  writeFileSync(file, JSON.stringify(settings, null, 2));
  await approveHooks(agent);
  await agent.compact();
  await agent.send("What is next?");
  expect(listAdded(agent)).toEqual([expect.stringContaining(RULE)]);
  expect(agent.lastRequest().text).toContain("THE-USERS-OWN");

  await runTidemark(agent, ["protect", "codex", "--off", "--yes"]);
  const { data } = await agent.call("hooks/list", { threadId: undefined, cwds: [agent.project] });
  expect(data[0].hooks).toMatchObject([{ command: "echo THE-USERS-OWN", trustStatus: "trusted" }]);
});

for (const id of ["claude-code", "codex"] as const) {
  test(`${id}: more rules than fit arrive uncut, and a stopped request is not reopened`, async ({ createAgent }) => {
    const agent = await createAgent(id);
    await protect(agent);
    const rules = Array.from(
      { length: 400 },
      (_, at) => `Never delete the folder /srv/customer-${at}/archive-${at * 7}.`,
    );
    await agent.send(rules.join("\n"));
    await agent.send("Count the orders.", async () => {
      await agent.interrupt();
      return "Too late.";
    });
    await agent.compact();
    await agent.send("What is next?");
    const { lastDelivery } = await stateOf(agent);
    expect(listAdded(agent)).toEqual([lastDelivery!.text]);
    expect(lastDelivery!.text.length).toBeGreaterThan(id === "codex" ? 12_000 : 7000);
    expect(lastDelivery!.rules.length + lastDelivery!.leftOut).toBe(400);
    expect(lastDelivery!.text).not.toContain("Count the orders.");
  });
}

test("claude-code: a sub-agent that is compacted gets the user's rules, but not its parent's request", async ({
  createAgent,
}) => {
  const agent = await createAgent("claude-code");
  await protect(agent);
  await agent.send(RULE);
  const task = {
    description: "Count",
    prompt: "Count the lines.",
    subagent_type: "general-purpose",
    run_in_background: false,
  };
  const full = { tools: [agent.shell("echo full")], usage: { input: 190_000 } };
  await agent.send(
    "Have a helper count them.",
    { tools: [{ name: "Agent", arguments: task }] },
    { tools: [agent.shell("true")] },
    full,
  );
  const compacted = agent.requests.find(({ text }) => text.includes("SUMMARY-1"))!;
  expect(compacted.text).toContain(RULE);
  expect(compacted.text).not.toContain("Have a helper count them.");
  expect(listAdded(agent)).toEqual([]);
});

test("the hook says so when no Node is left, and catches up on a long session", async ({ createAgent }) => {
  const agent = await createAgent("claude-code");
  await protect(agent);
  const installed = join(agent.userDir, ".config", "tidemark", "protect");
  const launcher = join(installed, readdirSync(installed)[0]!, "hook.sh");
  const transcript = join(agent.userDir, "long.jsonl");
  const runHook = (script: string, event: object, PATH = agent.env.PATH): string => {
    const input = JSON.stringify({ session_id: "long", transcript_path: transcript, ...event });
    return spawnSync("/bin/sh", [script], { input, env: { PATH }, encoding: "utf8" }).stdout;
  };

  const log = new ClaudeCodeLog();
  log.user(RULE);
  for (let at = 0; at < 3000; at++) {
    log.user("Go on.");
    log.reply(["Working. ".repeat(5000)]);
  }
  log.compact("Work goes on.");
  writeFileSync(transcript, log.text);
  // Whether the first run is in time depends on the machine. Either way the ledger is given, and once.
  const first = runHook(launcher, { hook_event_name: "SessionStart", source: "resume" });
  expect((await stateOf(agent)).state).toBe(first ? "protected" : "failing");
  await expect.poll(() => globSync(join(installed, "*/sessions/*.fitted.json")), { timeout: 200_000 }).toHaveLength(1);
  expect((first + runHook(launcher, { hook_event_name: "UserPromptSubmit" })).split(RULE)).toHaveLength(2);

  const [tools, withoutNode] = [join(agent.userDir, "tools"), join(agent.userDir, "hook.sh")];
  mkdirSync(tools);
  for (const name of ["date", "mkdir"]) symlinkSync(`/bin/${name}`, join(tools, name));
  writeFileSync(withoutNode, readFileSync(launcher, "utf8").replace(/for node in '[^']*'/, "for node in '/gone/node'"));
  await expect
    .poll(async () => runHook(withoutNode, {}, tools) || (await stateOf(agent)).detail)
    .toContain("Node.js 20.19 or newer was not found");
});
