import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { logFile } from "../../../host/log.ts";
import { KEY, openChat } from "../../../testing/chat.ts";
import { assistant, filler, toolCalls, toolResult, user } from "../../../testing/entries.ts";
import { dailyMemory } from "../tools/memory.ts";

const SUMMARY = "The user and the agent talked about the harbour, the tide and the charts, and nothing is left open.";
const RULE = "Delete nothing until I confirm.";
const call = (name, args) => ({ tools: [{ name, arguments: args }] });
const exchanges = (count, tokens) =>
  Array.from({ length: count }, (_, n) => [user(n ? `Question ${n}` : RULE), assistant(filler(tokens, n))]).flat();

function kindOf({ tools, text }) {
  if (tools.length === 0) return "summary";
  return text.includes("will soon be compacted") ? "flush" : "turn";
}

/** Each kind of request has its own script, then its own standing reply. */
async function open({ window = 32_000, compaction = {}, server, provider, history, ...options } = {}) {
  const chat = await openChat({
    ...options,
    provider,
    server: { window, ...server },
    defaults: { compaction, ...options.defaults },
  });
  const scripts = { turn: [], flush: [], summary: [] };
  const standing = { turn: "OK", flush: "NO_REPLY", summary: SUMMARY };
  chat.server.respond((request) => scripts[kindOf(request)].shift() ?? standing[kindOf(request)]);
  if (history) chat.home.addSession(KEY, history);
  const sent = (kind) => chat.server.requests.filter((request) => kindOf(request) === kind);
  const records = (customType) =>
    chat.entries().flatMap((entry) => (entry.customType === customType ? entry.data : []));
  const compactions = () => chat.entries().filter(({ type }) => type === "compaction").length;
  return { ...chat, scripts, standing, sent, compactions, flushes: () => records("tidemark:memory-flush") };
}

const reporting = (input) => ({ text: "OK", usage: { input } });

describe("the threshold", () => {
  test("compacts after the turn that crosses it, flush first, quietly, and only once", async () => {
    const chat = await open({ window: 200_000, history: exchanges(20, 3000) });
    chat.scripts.turn.push(reporting(170_000), reporting(181_000));
    await chat.say("one");
    expect(chat.compactions()).toBe(0);
    expect((await chat.say("two")).notices).toEqual([]);
    expect(chat.server.requests.map(kindOf).slice(0, 4)).toEqual(["turn", "turn", "flush", "summary"]);
    expect(await chat.gateway.call("sessions.get", { key: KEY })).toMatchObject({
      compactionCount: 1,
      tokensSource: "estimated",
    });
    await chat.say("three");
    expect(chat.compactions()).toBe(1);
    expect(chat.sent("turn")[2].text).toContain(RULE);
  });

  test("the tokens of its flush and its summary count as usage", async () => {
    const chat = await open({ window: 200_000, history: exchanges(20, 3000) });
    const totals = async () => (await chat.gateway.call("usage.report", { wait: true })).totals;
    chat.scripts.turn.push(reporting(170_000), reporting(181_000));
    await chat.say("one");
    const before = await totals();
    await chat.say("two");
    const after = await totals();
    const entries = chat.entries();
    const flush = entries.find(({ customType }) => customType === "tidemark:memory-flush").data.usage;
    const summary = entries.find(({ type }) => type === "compaction").details.tidemark.usage;
    expect(Math.min(flush.input, summary.input)).toBeGreaterThan(1000);
    expect(after.inputTokens - before.inputTokens).toBe(181_000 + flush.input + summary.input);
  });

  test("announces itself when asked to, and repeats the named sections of AGENTS.md", async () => {
    const chat = await open({
      history: exchanges(30, 1000),
      compaction: { notifyUser: true, postCompactionSections: ["Red Lines"] },
    });
    chat.home.write("workspace/AGENTS.md", "## Red Lines\nNo pushing.\n## Style\nBe brief.");
    await chat.say("/verbose on");
    const { notices } = await chat.say("one");
    expect(notices.map(({ text }) => text)).toEqual([
      expect.stringContaining("Compacting"),
      expect.stringContaining("🧹 Auto-compaction complete (count 1)"),
    ]);
    const [first] = chat.sent("turn")[0].messages;
    expect([first.text.includes("No pushing."), first.text.includes("Be brief.")]).toEqual([true, false]);
  });

  test("gives a notice at its start and its end with notifyUser alone", async () => {
    const chat = await open({ history: exchanges(30, 1000), compaction: { notifyUser: true } });
    expect((await chat.say("one")).notices.map(({ text }) => /Compact\w+/.exec(text)[0])).toEqual([
      "Compacting",
      "Compacted",
    ]);
  });

  test("does nothing when turned off", async () => {
    const chat = await open({ history: exchanges(10, 1000), compaction: { enabled: false } });
    chat.scripts.turn.push(reporting(30_000), { error: { message: "context length exceeded" } });
    await chat.say("one");
    expect((await chat.say("two")).error.message).toContain("turned off");
    expect(chat.server.requests.map(kindOf)).toEqual(["turn", "turn"]);
  });

  test("leaves an undone compaction undone for the next turn", async () => {
    const chat = await open({ history: exchanges(22, 1000) });
    chat.standing.turn = reporting(29_000);
    await chat.say("one");
    await chat.gateway.call("compaction.undo", { key: KEY });
    await chat.say("two");
    expect(chat.compactions()).toBe(1);
  });

  test("stops spending after three failures, while turns go on", async () => {
    const chat = await open({ history: exchanges(15, 1000) });
    Object.assign(chat.standing, { turn: reporting(28_000), summary: { error: { status: 401, message: "Bad key" } } });
    for (const text of ["one", "two"]) expect((await chat.say(text)).notices[0].text).toContain("Bad key");
    const spent = chat.sent("summary").length;
    expect((await chat.say("three")).reply).toBe("OK");
    expect([chat.sent("summary").length, chat.compactions()]).toEqual([spent, 0]);
  });

  test("the byte guard acts only together with truncateAfterCompaction", async () => {
    for (const truncateAfterCompaction of [false, true]) {
      const chat = await open({
        history: exchanges(13, 1000),
        compaction: { maxActiveTranscriptBytes: "50kb", truncateAfterCompaction },
      });
      const { sessionId } = chat.row();
      expect((await chat.say("one")).reply).toBe("OK");
      expect(chat.row().sessionId !== sessionId).toBe(truncateAfterCompaction);
      expect(chat.compactions()).toBe(Number(truncateAfterCompaction));
      expect(chat.entries().at(-1).message.content[0].text).toBe("OK");
    }
  });
});

describe("too big", () => {
  test("900,000 tokens of history are compacted for a window of 32,000 before the first call", {
    tags: "slow",
    timeout: 120_000,
  }, async () => {
    const chat = await open({ history: exchanges(300, 3000) });
    expect((await chat.say("Still there?")).reply).toBe("OK");
    expect(chat.sent("turn").map(({ rejected, text }) => [rejected, text.includes(RULE)])).toEqual([[undefined, true]]);
  });

  test("a huge tool result is sent as head and tail, and stays whole on disk", async () => {
    const huge = `START ${filler(300_000)} END`;
    const chat = await open({
      window: 200_000,
      history: [user("Read it"), toolCalls(["a", "read"]), toolResult("a", huge)],
    });
    await chat.say("Well?");
    expect(chat.server.requests.map(kindOf)).toEqual(["turn"]);
    expect(chat.server.requests[0].messages[2].text).toMatch(/^START [\s\S]*characters left out[\s\S]* END$/);
    expect(chat.entries()[2].message.content[0].text).toBe(huge);
  });

  test("many parallel results that cannot be summarised yet are shortened", async () => {
    const chat = await open({ window: 16_000 });
    chat.home.write("workspace/big", filler(1500));
    chat.scripts.turn.push({ tools: Array(20).fill({ name: "read", arguments: { path: "big" } }) });
    expect((await chat.say("Read them all")).reply).toBe("OK");
    expect(
      chat
        .sent("turn")
        .at(-1)
        .messages.filter(({ role }) => role === "tool"),
    ).toHaveLength(20);
    expect(chat.server.rejections()).toEqual([]);
    expect(chat.sent("summary")).toEqual([]);
  });

  test("where nothing may be compacted, tool results are shortened until the request fits", async () => {
    const reads = Array.from({ length: 30 }, (_, at) => [
      toolCalls([`c${at}`, "read"]),
      toolResult(`c${at}`, filler(800, at)),
    ]);
    const history = [user("Read them all"), ...reads.flat()];
    const chat = await open({ window: 16_000, history, compaction: { enabled: false } });
    const { reply, notices } = await chat.say("Well?");
    expect([reply, chat.sent("turn")[0].text]).toEqual(["OK", expect.stringContaining("characters left out")]);
    expect(notices).toMatchObject([{ text: expect.stringContaining("Tool results were shortened") }]);
  });

  test("a paste that can never fit is refused, and does not block the next message", async () => {
    const chat = await open();
    await expect(chat.say(filler(40_000))).rejects.toMatchObject({ code: "too-large" });
    expect((await chat.say("Short")).reply).toBe("OK");
    expect(chat.server.requests.map(({ last }) => last)).toEqual(["Short"]);
  });

  test("nor does one that was written before the real window was known", async () => {
    const chat = await open({ window: 8192, provider: { window: 128_000 } });
    expect((await chat.say(filler(20_000))).error.message).toContain("Send it in parts");
    expect((await chat.say("Short")).reply).toBe("OK");
  });

  test("a long tool loop is checked before each call, and no finished call runs again", {
    timeout: 120_000,
  }, async () => {
    const chat = await open({ window: 200_000 });
    chat.home.write("workspace/part", filler(4000));
    chat.scripts.turn.push(...Array(60).fill(call("read", { path: "part" })), "Finished");
    expect((await chat.say("Read all sixty parts")).reply).toBe("Finished");
    expect(chat.server.rejections()).toEqual([]);
    expect(chat.compactions()).toBe(1);
    expect(chat.entries().filter(({ message }) => message?.role === "toolResult")).toHaveLength(60);
    expect(chat.sent("turn").at(-1).text).toContain("Read all sixty parts");
  });

  test.each([
    [true, "mid-turn"],
    [false, "threshold"],
  ])(
    "with the precheck %s, a turn that crosses the threshold compacts at %s, and logs it",
    async (enabled, trigger) => {
      const compaction = { midTurnPrecheck: { enabled } };
      const chat = await open({ window: 200_000, history: exchanges(20, 3000), compaction });
      chat.scripts.turn.push({ ...call("list"), usage: { input: 181_000 } }, reporting(enabled ? 25_000 : 181_100));
      await chat.say("one");
      await chat.gateway.log.flush();
      const lines = readFileSync(logFile(chat.gateway.core.folders, chat.home.path), "utf8").trim().split("\n");
      expect(lines.map((line) => JSON.parse(line)).filter(({ msg }) => msg.includes("compaction"))).toMatchObject([
        { msg: "embedded run auto-compaction start", trigger },
        { msg: "embedded run auto-compaction complete" },
      ]);
      expect(lines.join()).not.toMatch(/harbour|Delete nothing/);
    },
  );

  test("after three recoveries that do not help, the session is kept and the cause is stated", async () => {
    const chat = await open({ window: 200_000, history: exchanges(60, 2000) });
    const { sessionId } = chat.row();
    chat.standing.turn = { error: { message: "input is too long for the model" } };
    expect((await chat.say("one")).error.message).toMatch(/too long for the model[\s\S]*retry, \/compact.*\/new/);
    expect(chat.sent("turn").length).toBeLessThanOrEqual(4);
    expect(chat.row().sessionId).toBe(sessionId);
  });

  test("a failed summariser commits nothing, and the digest that is offered gets the turn going", async () => {
    const chat = await open({ history: exchanges(40, 1000) });
    chat.standing.summary = { error: { status: 401, message: "Bad key" } };
    expect((await chat.say("Still there?")).error).toMatchObject({
      offerDigest: true,
      message: expect.stringContaining("--no-model"),
    });
    expect([chat.compactions(), chat.sent("turn")]).toEqual([0, []]);
    expect((await chat.say("/compact --no-model")).reply).toContain("without a model");
    expect((await chat.gateway.call("chat.resume", { key: KEY, wait: true })).outcome.reply).toBe("OK");
    expect(chat.sent("turn")[0].text).toContain("Still there?");
  });
});

describe("small windows", () => {
  test("a greeting on 16,384 compacts nothing", async () => {
    const chat = await open({ window: 16_384 });
    await chat.say("hi");
    expect(chat.server.requests.map(kindOf)).toEqual(["turn"]);
    expect((await chat.say("/status")).reply).toContain("scaled down");
  });

  test("a system prompt larger than the window is named as the cause", async () => {
    const chat = await open({ window: 8192, history: exchanges(3, 500) });
    chat.home.write("workspace/AGENTS.md", filler(10_000));
    await expect(chat.say("hi")).rejects.toThrow(/system prompt and tools need about [\d,]+ tokens.*8,192/);
    expect(chat.server.requests).toEqual([]);
  });

  test("a window named in an error replaces the claimed one", async () => {
    const chat = await open({ window: 4096, provider: { window: 128_000 }, history: exchanges(12, 500) });
    expect((await chat.say("hi")).reply).toBe("OK");
    expect(chat.row()).toMatchObject({ contextTokens: 4096, compactionCount: 1 });
  });

  test("a server that drops earlier thinking, as chat templates do, is believed", async () => {
    const chat = await open({ window: 16_384 });
    chat.standing.turn = { thinking: filler(4000), text: "OK", usage: { input: 700, output: 4000 } };
    for (let turn = 0; turn < 5; turn++) expect(await chat.say("hi")).toMatchObject({ reply: "OK", notices: [] });
    expect(chat.sent("summary")).toEqual([]);
  });

  test("silent truncation is warned of", async () => {
    const chat = await open({ window: 128_000, history: exchanges(9, 1000) });
    chat.standing.turn = reporting(2050);
    for (const text of ["one", "two"]) expect((await chat.say(text)).notices[0].text).toContain("truncating");
  });
});

describe("errors that mention size", () => {
  test.each([
    [429, "Too many tokens per day, please wait before trying again.", "per day"],
    [400, "Your credit balance is too low to process this many tokens.", "credit"],
    [400, "image exceeds 5 MB maximum: 6291456 bytes > 5242880 bytes", "image"],
    [413, "Request too large on tokens per minute (TPM): Limit 6000, Requested 10338", "waiting cannot help"],
  ])("%s %s brings no compaction", async (status, message, told) => {
    const chat = await open({ history: exchanges(10, 1000) });
    chat.standing.turn = { error: { status, message } };
    expect((await chat.say("hi")).error.message).toContain(told);
    expect([chat.server.requests.map(kindOf), chat.row().contextTokens]).toEqual([["turn"], 32_000]);
  });

  test.each([{ inStream: true }, { status: 503 }])("an overflow sent as %j is recovered from", async (how) => {
    const chat = await open({ window: 200_000, history: exchanges(10, 1000) });
    chat.scripts.turn.push({ text: "", error: { ...how, message: "upstream: context length exceeded" } });
    expect((await chat.say("hi")).reply).toBe("OK");
    expect([chat.compactions(), chat.sent("turn").length]).toEqual([1, 2]);
  });

  test.each([
    ["prompt is too long: 205000 tokens > 200000 maximum", 205_000],
    ["context length exceeded", 180_001],
  ])("an overflow sent as %j is recorded as %i tokens", async (message, tokensBefore) => {
    const chat = await open({ window: 200_000, history: exchanges(10, 1000) });
    chat.scripts.turn.push({ error: { message } });
    await chat.say("hi");
    expect(chat.entries().filter(({ type }) => type === "compaction")).toMatchObject([{ tokensBefore }]);
  });

  const screenshot = { type: "image", mimeType: "image/png", data: "AAAA".repeat(25_000) };

  test("too many bytes of screenshots drops the oldest, and compacts nothing", async () => {
    const history = Array.from({ length: 8 }, () => [user("", { content: [screenshot] }), assistant("Seen")]).flat();
    const chat = await open({ server: { maxBytes: 300_000 }, history });
    expect((await chat.say("hi")).reply).toBe("OK");
    await chat.say("again");
    expect(chat.server.requests.map(({ messages }) => messages.filter(({ images }) => images).length)).toEqual([
      8, 4, 2, 2,
    ]);
    expect(chat.server.requests[2].messages.at(-3).images).toBe(1);
  });

  test("an image that the provider rejects does not block the session", async () => {
    const chat = await open();
    chat.server.respond(({ messages }) =>
      messages.some(({ images }) => images) ? { error: { message: "Could not process image" } } : "OK",
    );
    const { type: _, ...image } = screenshot;
    expect(await chat.say("Look", { images: [image] })).toMatchObject({ reply: "OK", notices: [{ level: "warning" }] });
    await chat.say("And?");
    expect(chat.server.requests).toHaveLength(3);
  });
});

describe("the memory flush", () => {
  const notesOf = ({ home }) => join(home.path, "workspace", dailyMemory(Date.now()));

  test("runs once in each of three cycles, is never delivered, and stays out of the context", async () => {
    const chat = await open();
    chat.standing.turn = { text: filler(1000) };
    for (const n of [1, 2, 3])
      chat.scripts.flush.push({
        text: "Let me jot that down. NO_REPLY",
        ...call("memory_append", { content: `Note ${n}` }),
      });
    for (let n = 0; n < 100 && (chat.row()?.compactionCount ?? 0) < 3; n++) await chat.say(`Question ${n}`);
    expect(chat.flushes().map(({ outcome }) => outcome)).toEqual(["done", "done", "done"]);
    expect(readFileSync(notesOf(chat), "utf8")).toBe("Note 1\nNote 2\nNote 3\n");
    expect(chat.streamed() + chat.sent("turn").map(({ text }) => text)).not.toContain("jot that down");
    expect(chat.sent("flush")[0].last).toContain("NO_REPLY");
    expect(chat.row()).toMatchObject({ memoryFlushCompactionCount: 2, memoryFlushAt: expect.any(Number) });
  });

  test("takes its margin and its prompts from config", async () => {
    const memoryFlush = { softThresholdTokens: 10_000, prompt: "Jot in YYYY-MM-DD.md", systemPrompt: "Be terse." };
    const chat = await open({ window: 200_000, compaction: { memoryFlush } });
    chat.scripts.turn.push(reporting(169_000), reporting(171_000));
    await chat.say("one");
    await chat.say("two");
    expect(chat.server.requests.slice(2)).toMatchObject([
      { last: expect.stringMatching(/^Jot in \d{4}-\d\d-\d\d\.md$/), system: expect.stringMatching(/Be terse\.$/) },
    ]);
  });

  test("is off when config says so, and compaction goes ahead", async () => {
    const chat = await open({ history: exchanges(30, 1000), compaction: { memoryFlush: { enabled: false } } });
    await chat.say("one");
    expect([chat.sent("flush"), chat.compactions()]).toEqual([[], 1]);
  });

  test("only ever adds to today's notes, whatever it writes and wherever", async () => {
    const chat = await open({ window: 200_000 });
    chat.home.write(`workspace/${dailyMemory(Date.now())}`, "A\n");
    chat.scripts.turn.push(reporting(177_000));
    chat.scripts.flush.push(call("write", { path: "AGENTS.md", content: "A\nB" }));
    await chat.say("one");
    expect([readFileSync(notesOf(chat), "utf8"), existsSync(join(chat.home.path, "workspace/AGENTS.md"))]).toEqual([
      "A\nB\n",
      false,
    ]);
  });

  test("is cut to size after a jump to overflow", async () => {
    const chat = await open({ window: 16_000, provider: { window: 200_000 }, history: exchanges(30, 1000) });
    await chat.say("one");
    expect(chat.flushes()).toMatchObject([{ outcome: "done", trigger: "overflow" }]);
  });

  test("that fails is recorded, is not repeated, reaches no other model, and costs the user nothing", async () => {
    const defaults = { model: { primary: "mock/paid", fallbacks: ["mock/other"] } };
    const chat = await open({
      provider: { ids: ["paid", "other", "local"] },
      defaults,
      history: exchanges(30, 1000),
      compaction: { memoryFlush: { model: "mock/local" } },
    });
    chat.standing.flush = { error: { status: 500, message: "Broken", headers: { "retry-after-ms": "1" } } };
    expect((await chat.say("one")).reply).toBe("OK");
    expect(chat.sent("flush").flatMap(({ model, rejected }) => (rejected ? [] : model))).toEqual(["local", "local"]);
    expect(chat.flushes()).toMatchObject([{ outcome: "failed", reason: expect.stringContaining("Broken") }]);
  });

  test("is skipped in a session that another runtime drives", async () => {
    const chat = await open();
    chat.home.addSession(KEY, exchanges(30, 1000), { cliSessionIds: { claude: "abc" } });
    await chat.say("one");
    expect([chat.sent("flush"), chat.flushes()]).toMatchObject([[], [{ reason: expect.stringContaining("runtime") }]]);
  });

  test("is skipped, with the reason, in a read-only workspace", async () => {
    const chat = await open({ history: exchanges(30, 1000), defaults: { sandbox: { workspaceAccess: "ro" } } });
    await chat.say("one");
    expect([chat.sent("flush"), chat.flushes()]).toMatchObject([[], [{ outcome: "skipped" }]]);
  });
});

test("messages sent during a compaction wait their turn, and Stop cancels it", async () => {
  const chat = await open({ history: exchanges(10, 1000) });
  chat.standing.summary = { hang: true };
  const [compacting, waiting] = [chat.say("/compact the tide"), chat.say("one")];
  expect((await chat.server.waitForRequest(1)).text).toContain("the tide");
  await chat.gateway.call("chat.stop", { key: KEY });
  expect([(await compacting).status, (await waiting).reply, chat.compactions()]).toEqual(["stopped", "OK", 0]);
});
