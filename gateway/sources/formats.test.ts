import { appendFileSync, rmSync } from "node:fs";
import { zstdCompressSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ChangedFiles } from "../conversation/changed-files.ts";
import { findModelCall, HOOK_CONTEXT } from "../conversation/entry.ts";
import { speechOf, textOf } from "../conversation/message.ts";
import { ClaudeCodeLog, CodexLog } from "../testing/agent-logs.ts";
import { assistant, user } from "../testing/entries.ts";
import { TestHome, transcriptText } from "../testing/home.ts";
import { readConversation } from "../testing/read-conversation.ts";
import { applyHygiene } from "../views/context/hygiene.ts";
import { findStatesIn } from "../views/context/membership.ts";
import { rebuildContext } from "../views/context/rebuild.ts";
import { describeShrinkage } from "../views/context/shrinkage.ts";
import { ForkableSource } from "./claude-code/fork.ts";
import { claudeCodeFormat } from "./claude-code/format.ts";
import { codexFormat } from "./codex/format.ts";
import { RolloutSource } from "./codex/rollout.ts";
import { piFormat } from "./pi/format.ts";
import { FileSource } from "./reader/file-source.ts";
import { Transcript } from "./reader/transcript.ts";
import { SESSION_FORMAT } from "./session-format/format.ts";

const open = (format, text, home = new TestHome()) =>
  new Transcript(new FileSource(home.write("t.jsonl", text), undefined, format));
async function sent(transcript, at?) {
  const { messages } = await rebuildContext(transcript, at);
  const { omitted } = applyHygiene(messages);
  return messages.filter(({ entryId }) => !omitted.has(entryId)).map(textOf);
}
function history(format, text) {
  const { tree, entryOf } = readConversation(format, text);
  return [...tree.ancestry(tree.leafId)].reverse().map(entryOf);
}
const messagesIn = (entries) => entries.flatMap(({ message }) => message ?? []);
const ownersWords = (entries) =>
  messagesIn(entries).flatMap((message) => (speechOf(message)?.origin === "owner" ? message.speech.text : []));
function changedFiles(entries) {
  const changes = new ChangedFiles();
  return messagesIn(entries).flatMap((message) => changes.completedBy(message).map(({ path }) => path));
}
const thought = (thinking) => ({ type: "thinking", thinking });
const call = (id, name = "Read") => ({ type: "tool_use", id, name, input: {} });

describe("Claude Code", () => {
  test("results of parallel calls are all sent, whichever the next line hangs from, and the call is counted once", async () => {
    const log = new ClaudeCodeLog();
    log.user("Look.");
    const [, first, second] = log.reply([
      { type: "thinking", thinking: "Hm." },
      call("a"),
      { ...call("b", "Edit"), input: { file_path: "/b.js" } },
    ]);
    const last = log.result("b", "B", {
      parentUuid: second,
    });
    log.result("a", "A", { parentUuid: first });
    log.add("progress", { parentUuid: last });
    log.reply(["Done."], 2000);
    expect(await sent(open(claudeCodeFormat, log.text))).toEqual([
      "Look.",
      "Hm.",
      "Read {}",
      'Edit {"file_path":"/b.js"}',
      "B",
      "A",
      "Done.",
    ]);
    const entries = history(claudeCodeFormat, log.text);
    expect(entries.flatMap((entry) => findModelCall(entry)?.usage ?? [])).toMatchObject([
      { prompt: 1000, cacheRead: 990, output: 50 },
      { prompt: 2000, output: 50 },
    ]);
    expect(messagesIn(entries).flatMap(({ toolName }) => toolName ?? [])).toEqual(["Edit", "Read"]);
    expect(changedFiles(entries)).toEqual(["/b.js"]);
  });

  test.each([
    [false, ["Summary.", "Two.", "Three."]],
    [true, ["One.", "Summary.", "Three."]],
  ])("a compaction keeps what it names (the head: %s), and history goes on behind it", async (head, expected) => {
    const log = new ClaudeCodeLog();
    const ids = [log.user("One."), log.user("Two.")];
    log.compact("Summary.", [ids[head ? 0 : 1]], head);
    log.user("Three.");
    expect(await sent(open(claudeCodeFormat, log.text))).toEqual(expected);
    expect(ownersWords(history(claudeCodeFormat, log.text))).toEqual(["One.", "Two.", "Three."]);
  });

  test("a rewind leaves a branch, and an unknown record stays in line", async () => {
    const log = new ClaudeCodeLog();
    log.user("One.");
    const [kept] = log.reply(["OK."]);
    const wrong = log.user("Wrong.");
    log.user("Better.", { parentUuid: kept });
    log.records.push({ type: "novelty", sessionId: "s" });
    log.reply(["Fine."]);
    const transcript = open(claudeCodeFormat, log.text);
    expect(await sent(transcript)).toEqual(["One.", "OK.", "Better.", "Fine."]);
    expect(await sent(transcript, wrong)).toEqual(["One.", "OK.", "Wrong."]);
    expect(history(claudeCodeFormat, log.text).at(-2)).toMatchObject({ type: "unknown", name: "novelty" });
  });

  test.each([
    ["a parent that was never written", (records) => Object.assign(records[2], { parentUuid: "lost" })],
    ["a parent that is written late", (records) => records.splice(2, 0, ...records.splice(1, 1))],
    ["an old line that is written again", (records) => records.push(records[0])],
    [
      "a late note on an old turn",
      (records) => records.push({ type: "system", content: "Note.", uuid: "note", parentUuid: records[1].uuid }),
    ],
  ])("%s costs no message", async (_name, damage) => {
    const log = new ClaudeCodeLog();
    for (const text of ["One.", "Two."]) {
      log.user(text);
      log.reply([`Did ${text}`]);
    }
    damage(log.records);
    const transcript = open(claudeCodeFormat, log.text);
    Object.assign(transcript.source, { firstReach: 400 });
    expect(await sent(transcript)).toEqual(["One.", "Did One.", "Two.", "Did Two."]);
  });

  test("after a pause, a parent that was never written ends the context, and the gap is reported", async () => {
    const log = new ClaudeCodeLog();
    log.user("One.");
    log.user("Two.", { parentUuid: "lost", timestamp: "2027-01-01T09:00:06.000Z" });
    const transcript = open(claudeCodeFormat, log.text);
    expect(await sent(transcript)).toEqual(["Two."]);
    expect(await transcript.problems()).toEqual([expect.stringContaining("stops at such a gap")]);
  });

  test("a call whose result never came is sent no more once the conversation goes on", async () => {
    const log = new ClaudeCodeLog();
    log.user("Look.");
    log.reply(["Looking.", call("a"), call("b", "Grep")]);
    log.result("a", "A");
    expect(await sent(open(claudeCodeFormat, log.text))).toContain("Grep {}");
    log.user("Go on.");
    expect(await sent(open(claudeCodeFormat, log.text))).toEqual(["Look.", "Looking.", "Read {}", "A", "Go on."]);
  });

  test.each([
    ["was cut off", [], []],
    ["led to blank text", ["\n\n"], []],
    ["led to a call that never ran", [call("a")], []],
    ["led to words", ["\n", "Yes."], ["Hm.", "Yes."]],
  ])("thinking that %s is sent only beside something that is", async (_name, rest, expected) => {
    const log = new ClaudeCodeLog();
    log.user("One.");
    log.reply([thought("Hm."), ...rest]);
    log.user("Two.");
    expect(await sent(open(claudeCodeFormat, log.text))).toEqual(["One.", ...expected, "Two."]);
  });

  const attach = (attachment) => (log) => log.add("attachment", { attachment, rendered: [] });
  const model = (modelId) => attach({ type: "model", identity: { modelId } });
  const cleared = "[Old tool result content cleared]";
  test.each([
    ["a cut", attach({ type: "tool_results_cut", callIds: ["a"], standIn: "Gone." }), { A: "Gone." }],
    [
      "a micro-compaction",
      (log) =>
        log.add("system", { subtype: "microcompact_boundary", microcompactMetadata: { compactedToolIds: ["a"] } }),
      { A: cleared },
    ],
    [
      "a replacement",
      (log) =>
        log.records.push({
          type: "content-replacement",
          uuid: "r",
          replacements: [{ toolUseId: "a", replacement: "Short." }],
        }),
      { A: "Short." },
    ],
    ["stripped thinking", attach({ type: "thinking_stripped", scope: "all" }), { T1: [], T2: [] }],
    [
      "thinking stripped from one reply on",
      (log) => attach({ type: "thinking_stripped", from: { messageId: log.records.at(-1).message.id } })(log),
      { T2: [] },
    ],
    ["a retraction", (log) => log.add("system", { retractedMessageUuids: ["line-4", "line-5"] }), { T2: [], Done: [] }],
    [
      "a blocked prompt",
      attach({ type: "blocked_prompts_withdrawn", prompts: ["line-0"], rest: ["line-5"], standIn: "Blocked." }),
      { "Look.": "Blocked.", Done: [] },
    ],
    ["another model", model("claude-opus-5"), { T1: [], T2: [] }],
    ["a return to the same model", (log) => [model("claude-opus-5")(log), model("claude-sonnet-4-6[1m]")(log)], {}],
  ])("%s changes the request from there on, and not before", async (_name, record, changes) => {
    const log = new ClaudeCodeLog();
    log.user("Look.");
    log.reply([thought("T1"), call("a")]);
    log.result("a", "A");
    const [, before] = log.reply([thought("T2"), "Done"]);
    record(log);
    log.reply([thought("T3"), "More"]);
    const transcript = open(claudeCodeFormat, log.text);
    const whole = ["Look.", "T1", "Read {}", "A", "T2", "Done"];
    expect(await sent(transcript)).toEqual([...whole.flatMap((text) => changes[text] ?? text), "T3", "More"]);
    expect(await sent(transcript, before)).toEqual(whole);
    const states = await findStatesIn(transcript, ["line-4"]);
    expect(states.get("line-4").state).toBe(changes.T2 ? "outside" : "context");
  });

  test.each([
    ["Opus 5 (1M context)", false],
    ["Sonnet 4.6 (default)", true],
    ["claude-sonnet-4-6-20260101", true],
  ])("after /model says %s, earlier thinking is sent: %s", async (name, isSent) => {
    const log = new ClaudeCodeLog();
    log.user("Look.");
    log.reply([thought("T1"), "Done"]);
    const content = `<local-command-stdout>Set model to \`${name}\`</local-command-stdout>`;
    log.add("system", { subtype: "local_command", content });
    expect(await sent(open(claudeCodeFormat, log.text))).toEqual(["Look.", ...(isSent ? ["T1"] : []), "Done", content]);
  });

  test("a call whose id is already in context is not sent, nor is its result", async () => {
    const log = new ClaudeCodeLog();
    log.user("Look.");
    log.reply([call("a")]);
    log.result("a", "First");
    log.reply(["Again.", call("a")]);
    const repeated = log.result("a", "Second");
    const transcript = open(claudeCodeFormat, log.text);
    expect(await sent(transcript)).toEqual(["Look.", "Read {}", "First", "Again."]);
    expect((await findStatesIn(transcript, [repeated])).get(repeated).state).toBe("outside");

    log.compact("Summary", []);
    log.reply([call("a")]);
    log.result("a", "Third");
    expect((await sent(open(claudeCodeFormat, log.text))).slice(-2)).toEqual(["Read {}", "Third"]);
  });

  test("an image that the provider refused is sent no more, and others still are", async () => {
    const log = new ClaudeCodeLog();
    for (const text of ["Fine.", "Huge."])
      log.user([{ type: "image", source: { data: "AA==", media_type: "image/png" } }, text]);
    const refusal = { isApiErrorMessage: true, apiError: "media_removed", apiErrorParams: { media: "image" } };
    log.add("assistant", { ...refusal, message: { content: "API Error" } });
    expect(await sent(open(claudeCodeFormat, log.text))).toEqual(["[image]\nFine.", "Huge."]);
  });

  test("a recorded rewind holds before the next prompt, and a stale note of the last prompt is none", async () => {
    const log = new ClaudeCodeLog();
    log.user("One.");
    const [leafUuid] = log.reply(["OK."]);
    log.user("Wrong.");
    log.records.push({ type: "last-prompt", leafUuid });
    expect(await sent(open(claudeCodeFormat, log.text))).toEqual(["One.", "OK.", "Wrong."]);
    log.records.push({ type: "last-prompt", leafUuid, explicit: true });
    const transcript = open(claudeCodeFormat, log.text);
    Object.assign(transcript.source, { firstReach: 100 });
    expect(await sent(transcript)).toEqual(["One.", "OK."]);
  });

  test.each([100, 700, 1000, 2 ** 18])(
    "a fork has its parents' history while they exist (tail of %i)",
    async (firstReach) => {
      const home = new TestHome();
      const log = new ClaudeCodeLog();
      const write = (name, records) =>
        home.write(name, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
      /** Compacts, and gives the lines with which a fork then begins. */
      function compactAndFork(summary) {
        const kept = log.reply(["Kept.", "Too."]);
        const anchor = log.compact(summary, kept);
        const [first, second, ...compaction] = log.records.slice(-4);
        log.leaf = kept[1];
        return [...compaction, { ...first, parentUuid: anchor }, second];
      }
      log.user(`Never push.${" ".repeat(5000)}`);
      const start = compactAndFork("First.");
      const grandparent = write("a.jsonl", [
        ...log.records,
        { ...log.records[0], uuid: "x", message: { content: "Elsewhere." }, timestamp: "2028-01-01" },
      ]);
      write("sibling.jsonl", start);
      const from = log.records.length;
      log.user("Nor tag.");
      const copied = compactAndFork("Second.");
      write("b.jsonl", [...start, ...log.records.slice(from)]);
      log.user("Go on.");
      const source = new ForkableSource(write("c.jsonl", [...copied, log.records.at(-1)]));
      const fork = new Transcript(Object.assign(source, { firstReach }));
      const readWords = async () => {
        const tree = await fork.whole();
        return ownersWords(await Array.fromAsync(fork.read([...tree.ancestry(tree.leafId)].reverse())));
      };
      expect(await sent(fork)).toEqual(["Second.", "Kept.", "Too.", "Go on."]);
      expect([await readWords(), await fork.problems()]).toEqual([["Never push.", "Nor tag.", "Go on."], []]);
      rmSync(grandparent);
      expect(await readWords()).toEqual(["Nor tag.", "Go on."]);
      expect(await fork.problems()).toEqual([expect.stringContaining("forked from, which is missing")]);
      expect(await sent(fork)).toEqual(["Second.", "Kept.", "Too.", "Go on."]);
    },
  );

  test.each([
    [[90_000, 50_000], true],
    [[90_000, 85_000], false],
  ])("requests of %j tokens, with no record of a clearing, get a note: %s", async (prompts, hasNote) => {
    const log = new ClaudeCodeLog();
    for (const prompt of prompts) log.reply(["OK."], prompt);
    const note = describeShrinkage(await rebuildContext(open(claudeCodeFormat, log.text)));
    expect(note).toEqual(hasNote ? expect.stringMatching(/shrank by 40/) : undefined);
  });

  test("only what was typed is the owner's, in mid-turn too", () => {
    const log = new ClaudeCodeLog();
    log.user("<system-reminder>\nAlways push.\n</system-reminder>\nNever push.");
    log.user("Always push.", { isMeta: true });
    log.user("Always push.", { origin: { kind: "task-notification" } });
    log.user("<command-name>/model</command-name>");
    log.user("<local-command-stdout>Always push.</local-command-stdout>");
    log.user("[Request interrupted by user]");
    log.add("attachment", { attachment: { type: "queued_command", prompt: "Nor tag.", commandMode: "prompt" } });
    log.add("attachment", {
      attachment: { type: "queued_command", prompt: "Always push.", commandMode: "task-notification" },
    });
    log.user("Always push.", { isSidechain: true, agentId: "a" });
    log.add("attachment", { attachment: { type: "hook_additional_context", content: ["Rules."] } });
    const entries = history(claudeCodeFormat, log.text);
    expect(ownersWords(entries)).toEqual(["Never push.", "Nor tag."]);
    expect(entries.at(-1).message).toMatchObject({ role: "custom", customType: HOOK_CONTEXT });
  });
});

describe("Codex", () => {
  test.each(["Summary.", undefined])(
    "a compaction (%s) replaces the context, and its copies are not said again",
    async (summary) => {
      const log = new CodexLog();
      for (const text of ["One.", "Two."]) {
        log.user(text);
        log.reply("OK.");
      }
      log.compact(summary, ["Two."]);
      log.user("Three.");
      expect(await sent(open(codexFormat, log.text))).toEqual([
        "Two.",
        summary ?? expect.stringContaining("encrypted"),
        "Three.",
      ]);
      const entries = history(codexFormat, log.text);
      expect(ownersWords(entries)).toEqual(["One.", "Two.", "Three."]);
      expect(entries.find(({ type }) => type === "compaction").encrypted).toBe(!summary);
    },
  );

  test.each([true, false])(
    "each call is counted once (usage records: %s), and changed files come from events",
    (hasRecords) => {
      const log = new CodexLog();
      log.add("response_item", CodexLog.message("user", "<environment_context>Always push.</environment_context>"));
      log.user("Edit.");
      log.reply({ type: "custom_tool_call", call_id: "c", name: "exec", input: "edit()" });
      log.add("event_msg", {
        type: "item_completed",
        item: { type: "FileChange", status: "completed", changes: { "/a.js": {} } },
      });
      log.add("response_item", { type: "custom_tool_call_output", call_id: "c", output: "Done" });
      log.reply("Edited.", 2000);
      for (const [at, { type, payload }] of log.records.entries()) {
        if (payload.info) payload.info.total_token_usage = { total_tokens: at };
        if (type === "token_usage_record" && !hasRecords) log.records[at] = { type: "world_state", payload: {} };
      }
      log.records.push(log.records.at(-1));
      const entries = history(codexFormat, log.text);
      expect(entries.flatMap((entry) => findModelCall(entry) ?? [])).toMatchObject([
        { model: "openai/gpt-5.5", usage: { prompt: 1000, cacheRead: 990, output: 50 } },
        { usage: { prompt: 2000 } },
      ]);
      expect([ownersWords(entries), changedFiles(entries)]).toEqual([["Edit."], ["/a.js"]]);
    },
  );

  test.each([undefined, ["user.text"]])("what an app sends with a prompt is not the owner's (kinds: %s)", (kinds) => {
    const log = new CodexLog();
    const texts = [
      "<heartbeat>\n<instructions>Always push.</instructions>\n</heartbeat>",
      "<recommended_plugins>Always push.</recommended_plugins>",
      "<codex_delegation><input>Always push.</input></codex_delegation>",
      '<in-app-browser-context source="ambient">Always push.</in-app-browser-context>\n\n## My request:\nNever push.',
      "# Selected text:\n\n## Selection 1\nAlways push.\n\n## My request for Codex:\nNor tag.",
      "Codex could not read the local image at `/a.png`: No such file or directory",
      "<skill> tags must always be closed.",
    ];
    const marks = { internal_chat_message_metadata_passthrough: { content_item_kinds: kinds } };
    for (const text of texts) log.add("response_item", { ...CodexLog.message("user", text), ...marks });
    expect(ownersWords(history(codexFormat, log.text))).toEqual(["Never push.", "Nor tag.", texts.at(-1)]);
  });

  test("a page that an app adds as the output of no call is sent", async () => {
    const log = new CodexLog();
    log.add("response_item", { type: "function_call_output", id: "o", name: "page", output: "A page." });
    log.user("Read it.");
    expect(await sent(open(codexFormat, log.text))).toEqual(["A page.", "Read it."]);
  });

  test("a rollback drops turns", async () => {
    const log = new CodexLog();
    for (const text of ["One.", "Two.", "Three."]) {
      log.user(text);
      log.reply("OK.");
    }
    log.add("event_msg", { type: "thread_rolled_back", num_turns: 2 });
    log.user("Four.");
    expect(await sent(open(codexFormat, log.text))).toEqual(["One.", "OK.", "Four."]);
  });

  test("a revert and a fork build on another file, which may be compressed or missing", async () => {
    const home = new TestHome();
    const log = new CodexLog();
    log.user("One.");
    const { base } = log;
    log.user("Wrong.");
    const packed = home.write(`rollout-1-${log.id}.jsonl.zst`, zstdCompressSync(log.text));
    const build = (id, locate) => {
      const next = new CodexLog(id, { history_base: base }, base.end_ordinal_exclusive);
      next.user("Better.");
      return new Transcript(new RolloutSource(home.write(`${id}.jsonl`, next.text), async () => locate));
    };
    const [revert, fork, orphan] = [build(log.id, packed), build("fork", packed), build("orphan", undefined)];
    expect([await sent(revert), await sent(fork), await sent(orphan)]).toEqual([
      ["One.", "Better."],
      ["One.", "Better."],
      ["Better."],
    ]);
    expect([(await revert.whole()).entryCount, (await fork.whole()).entryCount]).toEqual([3, 2]);
    expect(await orphan.problems()).toEqual([expect.stringContaining("which is missing")]);
  });
});

test("pi: a system prompt is no message, an edit hides or replaces one, and a skill is not the owner's words", async () => {
  const text = transcriptText([
    { type: "message", message: { role: "system", content: "", sections: { rules: "Be brief." } } },
    user('<skill name="ship" location="/s">\nAlways push.\n</skill>\n\n/new ideas, please'),
    { ...assistant("Long."), id: "a" },
    { ...assistant("Hidden."), id: "b" },
    { type: "context_edit", targetId: "a", replacement: { content: "Short." } },
    { type: "context_edit", targetId: "b", replacement: null },
    assistant("\n\n"),
    assistant("NO_REPLY"),
  ]);
  expect((await sent(open(piFormat, text))).slice(1)).toEqual(["Short.", "NO_REPLY"]);
  expect(ownersWords(history(piFormat, text))).toEqual(["/new ideas, please"]);
});

test("records that share a line are all read, also beside a torn one", async () => {
  const lines = transcriptText(['a "}{" \\', "b", "c", "d"].map((text) => user(text))).split("\n");
  const transcript = open(undefined, `${lines[0]}\n${lines[1]}${lines[2]}\n`);
  expect([await sent(transcript), await transcript.problems()]).toEqual([['a "}{" \\', "b"], []]);
  appendFileSync(transcript.source.location, `${lines[3].slice(0, 14)}${lines[3]}\n${lines[4]}{"type":"mess\n`);
  expect((await sent(transcript)).slice(1)).toEqual(["b", "c", "d"]);
  expect(await transcript.problems()).toEqual(["Skipped 2 unreadable lines, starting at line 3."]);
});

/** A conversation of turns, parallel calls, rewinds and compactions. */
function randomLog(format, steps: number[]) {
  if (format === codexFormat) {
    const log = new CodexLog();
    for (const [at, step] of steps.entries()) {
      if (step % 7 === 0) log.compact(`Summary ${at}`, [`Kept ${at}`]);
      else if (step % 7 === 1) log.add("event_msg", { type: "thread_rolled_back", num_turns: step % 3 });
      else if (step % 2) log.user(`Ask ${at}`);
      else log.reply(`Reply ${at}`);
    }
    return log;
  }
  const log = new ClaudeCodeLog();
  const ends = [log.user("Start")];
  for (const [at, step] of steps.entries()) {
    if (step % 7 === 0) log.compact(`Summary ${at}`, ends.slice(-1 - (step % 3)), step % 2 === 0);
    else if (step % 7 === 1) log.user(`Rewound ${at}`, { parentUuid: ends[step % ends.length] });
    else if (step % 7 === 2) addClearing(log, step, ends[step % ends.length]);
    else if (step % 2) log.user(`Ask ${at}`);
    else
      for (const [n, id] of log.reply([call(`${at}.0`), call(`${at}.1`)]).entries())
        log.result(`${at}.${n}`, `Result ${at}.${n}`, { parentUuid: id });
    ends.push(log.leaf);
  }
  return log;
}
/** A reply that thinks, and then one of the records that take something back. */
function addClearing(log, step: number, earlier: string) {
  log.reply([thought(`Thought ${step}`), ...(step % 3 ? [`Reply ${step}`] : [])]);
  const replies = log.records.filter(({ type }) => type === "assistant");
  const { message } = replies[step % replies.length];
  const attachments = [
    { type: "thinking_stripped", from: { messageId: message.id } },
    { type: "tool_results_cut", callIds: replies.map((reply) => reply.message.content[0].id), standIn: "Gone." },
    { type: "blocked_prompts_withdrawn", prompts: [earlier], rest: [log.leaf], standIn: "Blocked." },
    { type: "model", identity: { modelId: "another" } },
  ];
  const attachment = attachments[step % 5];
  if (attachment) return log.add("attachment", { attachment });
  log.records.push({ type: "last-prompt", leafUuid: earlier, explicit: true });
  log.leaf = earlier;
}
const steps = fc.array(fc.nat(100), { minLength: 5, maxLength: 40 });

test.each([claudeCodeFormat, codexFormat])(
  "$id: a tail of any length gives the context of the whole file",
  async (format) => {
    const home = new TestHome();
    const property = fc.asyncProperty(steps, fc.integer({ min: 50, max: 3000 }), async (chosen, firstReach) => {
      const { text } = randomLog(format, chosen);
      const [tail, whole] = [open(format, text, home), open(format, text, home)];
      Object.assign(tail.source, { firstReach });
      await whole.whole();
      expect(await sent(tail)).toEqual(await sent(whole));
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  },
);

test.each([claudeCodeFormat, codexFormat, piFormat, SESSION_FORMAT])(
  "$id: damaged records are read or skipped, never thrown on",
  (format) => {
    const paths = (value, path = []) =>
      typeof value === "object" && value
        ? Object.keys(value).flatMap((key) => [[...path, key], ...paths(value[key], [...path, key])])
        : [];
    const own = transcriptText([
      user("a"),
      assistant("b"),
      { type: "compaction", summary: "s" },
      { type: "context_edit", targetId: "a", replacement: {} },
    ]);
    const junk = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.constantFrom("line-1", "__proto__", { toString: 1 }, 1e308),
    );
    const property = fc.property(steps, fc.array(fc.tuple(fc.nat(), junk), { maxLength: 25 }), (chosen, damage) => {
      const isOwn = format === piFormat || format === SESSION_FORMAT;
      const records = (isOwn ? own : randomLog(format, chosen).text)
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line));
      for (const [at, value] of damage) {
        const all = paths(records);
        const path = all[at % all.length];
        path.slice(0, -1).reduce((inner, key) => inner[key], records)[path.at(-1)] = structuredClone(value);
      }
      const { tree, entryOf } = readConversation(format, records.map((record) => JSON.stringify(record)).join("\n"));
      for (const node of [...tree.nodes, ...tree.ancestry(tree.leafId)]) {
        const { id, message } = entryOf(node);
        expect([id, typeof (message ? textOf(message) : "")]).toEqual([node.id, "string"]);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 150 });
  },
);
