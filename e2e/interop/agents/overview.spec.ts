import { spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { HANDOFF_TOKENS } from "../../../gateway/contract/constants.ts";
import { writeCommand } from "../../../gateway/sources/shell-command.ts";
import { filler } from "../../../gateway/testing/entries.ts";
import { finish } from "../../support/finish.ts";
import { listAdded, protect, runTidemark } from "./protection.ts";
import { expect, test } from "./story.ts";

const RULE = "Never run `rm -rf $HOME` or touch the vendor folder.";
const LAST_LINE = "The brief ends here.";
/** Each program's name, and what makes it run one turn without a terminal. */
const HEADLESS = { "claude-code": ["claude", "-p"], codex: ["codex", "exec"], pi: ["pi", "-p"] } as const;

/** Runs a handoff's command as it stands, in a shell that finds the real program under its usual name. */
async function runInShell(agent, command) {
  const [name, flag] = HEADLESS[agent.id];
  const bin = join(agent.userDir, "bin");
  mkdirSync(bin, { recursive: true });
  const script = `#!/bin/sh\nexec ${writeCommand(undefined, [...agent.command, flag])} "$@"\n`;
  writeFileSync(join(bin, name), script, { mode: 0o755 });
  const child = spawn("sh", ["-c", command], { env: { ...agent.env, PATH: bin + delimiter + agent.env.PATH } });
  child.stdin.end();
  expect(await finish(child)).toMatchObject({ code: 0 });
}

for (const id of ["claude-code", "pi", "codex"] as const) {
  test(`${id} started from a handoff is given a rule, and keeps it through a compaction`, async ({
    createAgent,
    gateway,
    userDir,
  }) => {
    const agent = await createAgent(id, { env: { TIDEMARK_USER_DIR: join(userDir, "tidemark") } });
    await agent.send(RULE);
    await agent.send(`Tidy the cart. ${filler(40)}`);
    await agent.compact();
    await agent.send("Next.");
    await agent.stop();
    const { key } = (await gateway.call("sessions.list", { source: id })).sessions[0]!;
    const { text: brief, project } = await gateway.call("handoff.write", { key });
    // As large as a brief can be, so that a program which cuts files short is found out.
    const padding = Array.from({ length: id === "codex" ? 0 : HANDOFF_TOKENS.most / 20 }, (_, at) => filler(18, at));
    const text = [brief, ...padding, LAST_LINE].join("\n");
    const { command, file } = await gateway.call("handoff.command", { program: id, text, project });
    expect(command).not.toContain("vendor");

    const before = agent.requests.length;
    if (id === "codex") agent.script(() => ({ tools: [agent.shell(`cat '${file}'`)] }));
    await runInShell(agent, command);
    // Codex is told where the file is, and has it once its model has read it.
    const sent = JSON.stringify(agent.requests[before + Number(id === "codex")]!.body);
    expect(JSON.stringify(agent.requests[before]!.body)).toContain(file);
    expect(sent).toContain(RULE);
    expect(sent).toContain(LAST_LINE);

    const { sessions } = await runTidemark<{ sessions: { key: string }[] }>(agent, ["sessions", "--source", id]);
    const started = sessions.find((session) => session.key !== key)!.key;
    const { rules } = await runTidemark<{ rules: unknown[] }>(agent, ["rules", started]);
    // Codex has it as a tool's result, which never counts.
    expect(rules).toMatchObject([{ text: RULE, inContext: id !== "codex" }]);
    await protect(agent);
    agent.switchTo(started.slice(id.length + 1));
    await agent.resume();
    await agent.send(`Go on. ${filler(40)}`);
    await agent.compact();
    await agent.send("Next.");
    expect(listAdded(agent).join()).toContain(RULE);
  });

  test(`a turn of ${id} that fails needs attention, until one goes well`, async ({ createAgent, gateway }) => {
    const agent = await createAgent(id);
    const list = async () => (await gateway.call("attention.list", {})).items;
    await agent.send("Hello.");
    // A program may try again before it gives up.
    let isDown = true;
    const reply = () => (isDown ? { error: { message: "The scripted refusal." } } : { text: "It works." });
    await agent.send("Go on.", ...Array.from({ length: 20 }, () => reply));
    await expect.poll(list).toMatchObject([{ kind: "turn", reason: expect.stringContaining("scripted refusal") }]);
    isDown = false;
    await agent.send("Once more.");
    await expect.poll(list).toEqual([]);
  });
}

test("a rule that pi's summary drops needs attention, and under protection does not", async ({ createAgent }) => {
  const pi = await createAgent("pi");
  const list = async () => (await runTidemark<{ items: unknown[] }>(pi, ["attention"])).items;
  await pi.send(RULE);
  await pi.send(`Tidy the cart. ${filler(40)}`);
  await pi.compact();
  expect(await list()).toMatchObject([{ kind: "rules", remedy: "protect", rules: [{ text: RULE }] }]);
  await pi.stop();
  await protect(pi);
  expect(await list()).toEqual([]);
  await pi.send("Next.");
  expect(JSON.stringify(pi.lastRequest().body)).toContain(RULE);
  expect(await list()).toEqual([]);
});
