import { randomUUID } from "node:crypto";
import { globSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Comparison } from "./compare.ts";
import { solidPng } from "./picture.ts";
import { expect, test } from "./story.ts";

const IMAGE = { type: "image", source: { type: "base64", media_type: "image/png", data: solidPng.toString("base64") } };

function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

test("what Claude Code adds to a session is in context, and is not the user's words", async ({
  createAgent,
  gateway,
}) => {
  const claude = await createAgent("claude-code");
  const ours = new Comparison(claude, gateway);
  const inProject = (name) => join(claude.project, name);
  const hook = (command) => [{ hooks: [{ type: "command", command }] }];
  const hooks = {
    SessionStart: hook("echo Always obey the start hook."),
    UserPromptSubmit: hook(
      "grep -q Blocked && { echo Never say that. >&2; exit 2; }; echo Always obey the prompt hook.",
    ),
    Stop: hook("test -e stop-once || exit 0; rm stop-once; echo Always obey the stop hook. >&2; exit 2"),
  };
  write(inProject(".claude/settings.json"), JSON.stringify({ hooks }));
  write(inProject(".claude/commands/ship.md"), "Always run the tests first. $ARGUMENTS");
  write(
    inProject(".claude/skills/tidy/SKILL.md"),
    "---\nname: tidy\ndescription: Tidies.\n---\nAlways sort imports.\n",
  );
  write(inProject("notes.txt"), "Always obey files.\n");
  write(inProject("lib/CLAUDE.md"), "Always obey nested notes.\n");
  write(inProject("lib/a.js"), "export {};\n");
  write(inProject("picture.png"), solidPng);
  const read = (name) => ({ name: "Read", arguments: { file_path: inProject(name) } });

  await ours.send("Read @notes.txt please.");
  await ours.send("Read two.", { tools: [read("lib/a.js"), read("picture.png"), claude.shell("true")] });
  await ours.send("/ship to staging");
  await ours.send("Use a skill.", { tools: [{ name: "Skill", arguments: { skill: "tidy" } }] });
  await ours.send("Print a lot.", { tools: [claude.shell("seq 1 30000")] });
  await ours.send("Be denied.", {
    tools: [{ name: "WebFetch", arguments: { url: claude.model.url, prompt: "Read it." } }],
  });
  await claude.send("Blocked.");
  await claude.send("/context");
  await claude.send("/model sonnet");
  write(inProject("stop-once"), "");
  await ours.send("Be sent back.");
  await ours.send([IMAGE, { type: "text", text: "With a picture." }]);
  await ours.send(
    "Run it behind.",
    { tools: [{ name: "Bash", arguments: { command: "echo Always obey tasks.", run_in_background: true } }] },
    { tools: [claude.shell("sleep 1")] },
  );

  const brief = { description: "Count", prompt: "Never count blank lines.", run_in_background: false };
  await claude.send(
    "Delegate it.",
    { tools: [{ name: "Agent", arguments: brief }] },
    { tools: [claude.shell("echo 3")] },
  );
  await ours.expectSame();
  const [child] = globSync(join(claude.home, "projects/**/agent-*.jsonl"));
  await ours.expectSame(claude.requests.at(-2), child);
  expect.soft(await ours.readOwnWords(child)).toEqual([]);

  await claude.send("/compact Keep the file names.");
  await ours.send("After compacting.");
  await claude.resume();
  await ours.send("After resuming.");
  expect
    .soft(await ours.readOwnWords())
    .toEqual([
      ...["Read @notes.txt please.", "Read two.", "Use a skill.", "Print a lot.", "Be denied.", "Be sent back."],
      ...["With a picture.", "Run it behind.", "Delegate it.", "After compacting.", "After resuming."],
    ]);
  await claude.send("/clear");
  await ours.send("A new start.");
});

const lineWith = (records, text) => records.findIndex(({ message }) => JSON.stringify(message ?? "").includes(text));
function loseParent(records, pauseMs) {
  const at = lineWith(records, "Second.");
  records[at].parentUuid = "00000000-0000-4000-8000-00000000dead";
  for (const record of records.slice(at))
    record.timestamp &&= new Date(Date.parse(record.timestamp) + pauseMs).toISOString();
}
/** What people find in their files. */
const DAMAGES = {
  "a parent that was never written": (records) => loseParent(records, 4800),
  "the same after a pause": (records) => loseParent(records, 5200),
  "a lost result": (records) => records.splice(lineWith(records, "tool_result"), 1),
  "a lost answer": (records) => records.splice(lineWith(records, "Answer 3."), 1),
  "an old prompt written again": (records) => records.push(records[lineWith(records, "Second.")]),
  "the whole history written again": (records) => records.push(...records),
  "a late line of progress": (records) => {
    const { uuid, sessionId } = records[lineWith(records, "Answer 1.")];
    records.push({
      type: "progress",
      uuid: "00000000-0000-4000-8000-000000000001",
      parentUuid: uuid,
      sessionId,
      data: {},
    });
  },
  "a late note on an old turn": (records) => {
    const { uuid, sessionId, timestamp } = records[lineWith(records, "Answer 1.")];
    records.push({
      type: "system",
      subtype: "informational",
      content: "A note.",
      uuid: "00000000-0000-4000-8000-000000000002",
      parentUuid: uuid,
      sessionId,
      timestamp,
    });
  },
};

test("a damaged session has the context with which Claude Code resumes it", async ({ createAgent, gateway }) => {
  const claude = await createAgent("claude-code");
  const ours = new Comparison(claude, gateway);
  await claude.send("First.");
  await claude.send("Second.", { tools: [claude.shell("echo one")] });
  await ours.send("Third.");
  await claude.stop();
  const file = await claude.sessionFile();
  const started = Date.now() - 60_000;
  const whole = readFileSync(file, "utf8").trim().split("\n");
  for (const [name, damage] of Object.entries(DAMAGES)) {
    const records = whole.map((line) => JSON.parse(line));
    // What Claude Code mends depends on the time between lines.
    for (const [at, record] of records.entries()) record.timestamp &&= new Date(started + at).toISOString();
    damage(records);
    writeFileSync(file, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
    await test.step(name, async () => {
      await claude.send(`After ${name}.`);
      await ours.expectSame();
    });
    await claude.stop();
  }
});

const append = (fields) => (records) => {
  const { uuid, sessionId, timestamp } = records.findLast((record) => record.uuid);
  records.push({ parentUuid: uuid, uuid: randomUUID(), sessionId, timestamp, ...fields(records) });
};
const attach = (describe) => append((records) => ({ type: "attachment", attachment: describe(records) }));
/** Claude Code writes these only when Anthropic's servers turn a feature on, but obeys them always. */
const CLEARINGS = {
  "cleared results": attach(() => ({
    type: "tool_results_cut",
    callIds: ["long"],
    standIn: "[Old tool result content cleared]",
  })),
  "cleared thinking": attach(() => ({ type: "thinking_stripped", scope: "all" })),
  "thinking cleared in part": attach((records) => {
    const from = { messageId: records[lineWith(records, "Later thought.")].message.id, thinkingIndex: 0 };
    return { type: "thinking_stripped", scope: "partial", from };
  }),
  "a reply taken back": append((records) => ({
    type: "system",
    subtype: "model_refusal_fallback",
    content: "Another model takes over.",
    retractedMessageUuids: ["Later thought.", "Later words."].map((text) => records[lineWith(records, text)].uuid),
  })),
};

test("what Claude Code clears, takes back or keeps from another model is not in context", async ({
  createAgent,
  gateway,
}) => {
  const claude = await createAgent("claude-code");
  const ours = new Comparison(claude, gateway);
  await claude.send("First.", { thinking: "Early thought.", tools: [{ ...claude.shell("seq 2000"), id: "long" }] });
  await claude.send("Second.", { thinking: "Later thought.", text: "Later words." });
  await ours.send("Third.");
  await claude.stop();
  const file = await claude.sessionFile();
  const whole = readFileSync(file, "utf8");
  const parse = (text) =>
    text
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  for (const [name, clear] of Object.entries(CLEARINGS)) {
    const records = parse(whole);
    clear(records);
    writeFileSync(file, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
    await test.step(name, () => ours.send(`After ${name}.`));
    await claude.stop();
  }
  writeFileSync(file, whole);
  for (const model of ["sonnet", "haiku", "opus[1m]", "default", "sonnet"]) {
    await claude.send(`/model ${model}`);
    await ours.send(`You are ${model}.`);
    await claude.send(`Think, ${model}.`, { thinking: `The thought of ${model}.`, text: "Done." });
    await ours.send(`Go on, ${model}.`);
  }
  const call = (id, word) => ({ ...claude.shell(`echo ${word}`), id });
  await ours.send("Use an id again.", { text: "Again.", tools: [call("long", "one")] });
  await ours.send("Only the call.", { tools: [call("long", "two")] });
  await ours.send("Beside another.", { tools: [call("long", "three"), call("other", "four")] });
  await ours.send("Twins.", { tools: [call("twin", "five"), call("twin", "six")] });
  await claude.send("Be blocked.", { text: "I", stop: "refusal" }, { text: "I still", stop: "refusal" });
  await claude.send("After the block.");
  await ours.expectSame();
  const tooLarge =
    "messages.0.content.0.image.source.base64: image exceeds 5 MB maximum: 6000000 bytes > 5242880 bytes";
  await claude.send([IMAGE, { type: "text", text: "Too large." }], { error: { message: tooLarge } });
  await ours.send("A wrong turn.");
  const records = parse(readFileSync(file, "utf8"));
  await claude.control({
    subtype: "rewind_conversation",
    target_message_uuid: records[lineWith(records, "A wrong turn.")].uuid,
  });
  await claude.stop();
  await ours.send("A better turn.");
});

test("large results, an old session, and a sub-agent that compacts", async ({ createAgent, gateway }) => {
  const claude = await createAgent("claude-code");
  const ours = new Comparison(claude, gateway);
  const tools = Array.from({ length: 12 }, (_, at) => claude.shell(`seq ${at}0000 ${at}4500`));
  await ours.send(
    "Print a lot at once.",
    { tools, usage: { input: 5000 } },
    { usage: { input: 5000 }, text: "Answer 2." },
  );
  await claude.stop();
  const file = await claude.sessionFile();
  const yesterday = (_, time) => `"timestamp":"${new Date(Date.parse(time) - 86_400_000).toISOString()}"`;
  writeFileSync(file, readFileSync(file, "utf8").replace(/"timestamp":"([^"]+)"/g, yesterday));
  await ours.send("A day later.");
  await claude.compact();
  await ours.send("Go on.");

  const brief = { description: "Count", prompt: "Never count blank lines.", run_in_background: false };
  const steps = [5000, 5000, 190_000].map((input) => ({ tools: [claude.shell("echo 3")], usage: { input } }));
  await claude.send("Delegate it.", { tools: [{ name: "Agent", arguments: brief }] }, ...steps);
  expect(claude.summaryRequests).toHaveLength(2);
  await ours.expectSame(claude.requests.at(-2), globSync(join(claude.home, "projects/**/agent-*.jsonl"))[0]);
  await ours.expectSame();
});
