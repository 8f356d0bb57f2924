import { cpSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { KEY, sceneOf, turns } from "../testing/compaction-scene.ts";
import { assistant, filler, usage, user, withId } from "../testing/entries.ts";
import { TestHome, transcriptText } from "../testing/home.ts";
import { NEEDS_SAMPLES, NO_SAMPLES, SAMPLES } from "../testing/samples.ts";

const RULE = "Never water the cactus.";
const key = KEY;

describe("preview", () => {
  test("changes nothing, and commits exactly the edited text, keeping messages that came meanwhile", async () => {
    const { home, file, gateway, server, contextIds } = await sceneOf(turns(6));
    const before = [readFileSync(file, "utf8"), home.rows()];
    const plan = await gateway.call("compaction.plan", { key });
    const draft = await gateway.call("compaction.draft", { key });
    await gateway.call("compaction.run", { key, dryRun: true, useModel: false });
    expect([readFileSync(file, "utf8"), home.rows(), plan.model]).toEqual([...before, "mock/model"]);
    await gateway.core.writer.append(key, [withId("late", user("One more thing."))]);
    const summary = `My own words.\n${draft.summary}\n`;
    const { entryId } = await gateway.call("compaction.commit", { key, draftId: draft.draftId, summary });
    expect(await contextIds()).toEqual([entryId, "late"]);
    expect((await gateway.call("context.messages", { key })).messages[0].text).toBe(summary);
    expect(server.requests).toHaveLength(1);
  });

  test("refuses an empty or larger text, and a draft that the conversation has left behind", async () => {
    const { gateway } = await sceneOf(turns(6));
    const { draftId, summary } = await gateway.call("compaction.draft", { key });
    const commit = (text) => gateway.call("compaction.commit", { key, draftId, summary: text });
    await expect(commit(" ")).rejects.toThrow("empty summary");
    await expect(commit(filler(9000))).rejects.toThrow("save nothing");
    await gateway.call("compaction.run", { key });
    await expect(commit(summary)).rejects.toMatchObject({ code: "conflict" });
  });

  test("keeps a lost item and retires another, and a message pinned meanwhile is not lost", async () => {
    const entries = [withId("rule", user(RULE)), withId("reply", assistant("Build 9fceb02d0ae5 it is.")), ...turns(6)];
    const { gateway, contextText } = await sceneOf(entries, { compaction: { identifierPolicy: "off" } });
    const { draftId, summary, loss } = await gateway.call("compaction.draft", { key });
    expect(loss.items).toMatchObject([{ text: "9fceb02d0ae5", entryId: "reply" }]);
    const revised = await gateway.call("compaction.revise", {
      key,
      draftId,
      summary,
      keep: [loss.items[0].id],
      retire: ["rule"],
    });
    expect(revised.loss.items.map(({ text }) => text)).toEqual([RULE]);
    await gateway.call("transcript.pin", { key, entryId: "reply", pinned: true });
    await gateway.call("compaction.commit", { key, draftId, summary: revised.summary });
    expect(await contextText()).toContain("Build 9fceb02d0ae5 it is.");
  });
});

describe("while it runs", () => {
  test("Cancel commits nothing, holds no lock and ignores a late answer", async () => {
    const { file, gateway, server, contextIds } = await sceneOf(turns(6), { respond: { hang: true } });
    const before = await contextIds();
    const outcome = gateway.call("compaction.run", { key }).catch((error) => error.code);
    await server.waitForRequest(1);
    expect(await gateway.call("activity.list", {})).toMatchObject([{ kind: "compaction", key }]);
    expect(existsSync(`${file}.lock`)).toBe(false);
    await gateway.call("compaction.cancel", { key });
    expect([await outcome, await contextIds(), await gateway.call("activity.list", {})]).toEqual([
      "cancelled",
      before,
      [],
    ]);
  });

  test("a reset discards the pending summary", async () => {
    const { home, gateway, server, contextIds } = await sceneOf(turns(6), { respond: { hang: true } });
    const outcome = gateway.call("compaction.run", { key }).catch((error) => error.code);
    await server.waitForRequest(1);
    await gateway.call("sessions.reset", { key });
    expect([await outcome, await contextIds(), home.rows()[key].compactionCount ?? 0]).toEqual(["cancelled", [], 0]);
  });

  test("two clicks make one compaction, and messages sent meanwhile are answered once, in order", async () => {
    const { home, gateway, server, contextText } = await sceneOf(turns(6));
    let release = () => {};
    server.script({ text: "Summary.", hold: new Promise((resolve) => (release = resolve)) });
    server.respond(({ last }) => `Answer to ${last.slice(-5)}`);
    const runs = [gateway.call("compaction.run", { key }), gateway.call("compaction.run", { key })];
    await server.waitForRequest(1);
    const sends = ["first", "other"].map((text) => gateway.call("chat.send", { key, text }));
    release();
    const [one, two] = await Promise.all([...runs, ...sends]);
    await expect.poll(contextText).toMatch(/\nSummary\.[\s\S]*\nfirst\nAnswer to first\nother\nAnswer to other$/);
    expect([one.entryId, home.rows()[key].compactionCount]).toEqual([two.entryId, 1]);
  });
});

describe.each([false, true])("afterwards (successor files: %s)", (truncateAfterCompaction) => {
  const options = { compaction: { truncateAfterCompaction, keepRecentTokens: 600 } };

  test("list and gauge show the estimate, also after a restart", async () => {
    const { home, gateway } = await sceneOf(
      [user("Hi"), assistant("Hello", usage(2000)), ...turns(20), assistant("End", usage(13_000))],
      options,
    );
    const { tokensAfter } = await gateway.call("compaction.run", { key });
    await gateway.close();
    const again = await home.open();
    expect(await again.call("sessions.get", { key })).toMatchObject({
      tokens: tokensAfter,
      tokensSource: "estimated",
      compactionCount: 1,
    });
    const gauge = await again.call("context.gauge", { key });
    expect([gauge.tokensSource, Math.abs(gauge.tokens - tokensAfter) < 10, tokensAfter > 2500]).toEqual([
      "estimated",
      true,
      true,
    ]);
  });

  test("a bookkeeping entry leaves the tail in the context, and nothing more to compact", async () => {
    const { gateway, contextIds } = await sceneOf(turns(6), options);
    await gateway.call("compaction.run", { key });
    const compacted = await contextIds();
    await gateway.core.writer.append(key, [{ type: "custom", customType: "cache-ttl", data: {} }]);
    await expect(gateway.call("compaction.run", { key })).rejects.toMatchObject({ code: "nothing-to-do" });
    expect([await contextIds(), compacted.length > 1]).toEqual([compacted, true]);
  });

  test("Undo reaches back across a reset, and what was said since stays on the timeline", async () => {
    const { gateway, contextIds } = await sceneOf(turns(6), options);
    const original = await contextIds();
    await gateway.call("compaction.run", { key });
    await gateway.call("sessions.reset", { key });
    await gateway.core.writer.append(key, [withId("since", user("A new subject."))]);
    const since = await gateway.call("transcript.page", { key });
    const [{ transcriptId, entryId }] = await gateway.call("compaction.history", { key });
    await gateway.call("compaction.undo", { key, transcriptId, entryId });
    expect(await contextIds()).toEqual(original);
    const left = await gateway.call("context.messages", { key, transcriptId: since.transcriptId });
    expect(left.messages).toMatchObject([{ entryId: "since" }]);
  });

  test("Undo returns to the exact context before any compaction, and Restore to the one after", async () => {
    const { home, file, gateway, contextIds } = await sceneOf(turns(6), options);
    const [original, text] = [await contextIds(), readFileSync(file, "utf8")];
    const first = await gateway.call("compaction.run", { key });
    expect(readFileSync(file, "utf8") === text).toBe(truncateAfterCompaction);
    const afterFirst = await contextIds();
    await gateway.core.writer.append(key, turns(4, 500, 6));
    const beforeSecond = await contextIds();
    await gateway.call("compaction.run", { key });
    await gateway.call("compaction.undo", { key });
    expect(await contextIds()).toEqual(beforeSecond);
    await gateway.call("compaction.undo", { key });
    expect([await contextIds(), home.rows()[key].compactionCount, home.rows()[key].sessionFile]).toEqual([
      original,
      2,
      file,
    ]);
    await expect(gateway.call("compaction.undo", { key })).rejects.toThrow("no compaction to undo");
    const history = await gateway.call("compaction.history", { key });
    expect(history).toMatchObject([
      { outcome: "undone" },
      { outcome: "undone", trigger: "manual", model: "mock/model", entryId: first.entryId },
    ]);
    expect(history[1].cost).toBeGreaterThan(0);
    const past = { key, transcriptId: history[1].transcriptId, entryId: first.entryId };
    const branch = await gateway.call("compaction.branch", past);
    expect((await gateway.call("context.messages", branch)).messages.map(({ entryId }) => entryId)).toEqual(afterFirst);
    await gateway.call("compaction.restore", past);
    expect(await contextIds()).toEqual(afterFirst);
    const later = await gateway.call("transcript.page", { key, around: beforeSecond.at(-1) });
    expect(later.active).toBe(false);
  });
});

test("a successor drops a retried message, and cannot be undone once its predecessor is gone", async () => {
  const retried = () => user("Please book the 09:40 ferry for two.");
  const { file, gateway, contextText } = await sceneOf(
    [...turns(6), withId("cut", retried()), retried(), assistant("Booked.")],
    { compaction: { truncateAfterCompaction: true } },
  );
  await gateway.call("compaction.run", { key, firstKeptEntryId: "cut" });
  expect((await contextText()).match(/ferry/g)).toHaveLength(1);
  rmSync(file);
  await expect(gateway.call("compaction.undo", { key })).rejects.toThrow("no longer in the data folder");
});

test("a successor keeps a repeated message that was answered", async () => {
  const asked = () => [user("Please book the 09:40 ferry for two."), assistant("Booked.")];
  const entries = [...turns(6), withId("cut", user("Go on.")), ...asked(), ...asked()];
  const { gateway, contextText } = await sceneOf(entries, { compaction: { truncateAfterCompaction: true } });
  await gateway.call("compaction.run", { key, firstKeptEntryId: "cut" });
  expect((await contextText()).match(/ferry/g)).toHaveLength(2);
});

test("a second call with other options does not get the first one's result", async () => {
  const { gateway } = await sceneOf(turns(12));
  const runs = [{ keepTokens: 3000 }, { useModel: false }].map((options) =>
    gateway.call("compaction.run", { key, ...options }),
  );
  expect((await Promise.all(runs)).map(({ model }) => model)).toEqual(["mock/model", null]);
});

test("a compaction whose row cannot be written is not reported as if nothing had changed", async () => {
  const { gateway, contextIds } = await sceneOf(turns(6));
  vi.spyOn(gateway.core.writer, "update").mockRejectedValue(new Error("The disk is full."));
  const { entryId } = await gateway.call("compaction.run", { key });
  expect(await contextIds()).toEqual([entryId]);
});

test("a failed automatic compaction is the session's state until one succeeds", async () => {
  const { gateway, server } = await sceneOf(turns(14), { window: 8000 });
  server.respond(({ text }) => (text.includes("<conversation>") ? "I cannot do that." : "Fine."));
  await gateway.call("chat.send", { key, text: "Go on.", wait: true });
  await expect
    .poll(() => gateway.call("compaction.failure", { key }))
    .toMatchObject({ reason: expect.stringContaining("refused") });
  await gateway.call("compaction.run", { key, useModel: false });
  expect(await gateway.call("compaction.failure", { key })).toBeNull();
});

test("a draft that a restart lost is taken up again, with its edits and with no model call", async () => {
  const { home, gateway, server } = await sceneOf([user(RULE), ...turns(6)]);
  const { summary, leafId, model, firstKeptEntryId } = await gateway.call("compaction.draft", { key });
  await gateway.core.writer.append(key, [withId("late", user("One more thing."))]);
  await gateway.close();
  const again = await home.open();
  const { draftId } = await again.call("compaction.draft", {
    key,
    firstKeptEntryId,
    resume: { summary, leafId, model },
  });
  const edited = summary.replace("cactus", "aloe");
  expect(await again.call("compaction.commit", { key, draftId, summary: edited })).toMatchObject({
    model,
    firstKeptEntryId: "late",
  });
  expect((await again.call("rules.list", { key })).rules).toMatchObject([
    { text: "Never water the aloe.", kept: true },
  ]);
  expect(server.requests).toHaveLength(1);
});

test("a legacy checkpoint file is read for a loss report and an undo while the row refers to it", async () => {
  const home = new TestHome();
  const kept = [withId("kept", user("Go on.")), withId("last", assistant("Yes."))];
  const copy = home.write(
    "agents/main/sessions/old.checkpoint.0ad252cb-9f00-4b75-82a7-a2ec2a0c2e87.jsonl",
    transcriptText([withId("rule", user(RULE)), ...kept], "copy"),
  );
  const theirs = { type: "compaction", id: "theirs", summary: "Gardening.", firstKeptEntryId: "kept" };
  const checkpoint = {
    checkpointId: "one",
    preCompaction: { sessionId: "copy", sessionFile: copy, leafId: "last" },
    postCompaction: { sessionId: "old", entryId: "theirs" },
  };
  home.addSession(key, [...kept, theirs], { sessionId: "old", compactionCheckpoints: [checkpoint] });
  const gateway = await home.open();
  const { loss } = await gateway.call("compaction.detail", { key, entryId: "theirs" });
  expect(loss.items).toMatchObject([{ text: RULE }]);
  await gateway.call("compaction.undo", { key });
  expect((await gateway.call("context.messages", { key })).messages[0].text).toBe(RULE);
});

test("another program's compaction has a loss report, whose items can be put back for good", async () => {
  const theirs = {
    type: "compaction",
    id: "theirs",
    summary: 'Gardening. The user said "feed the roses daily".',
    firstKeptEntryId: "kept",
  };
  const { gateway, contextText } = await sceneOf([
    withId("rule", user(RULE)),
    assistant("Fine."),
    withId("kept", user("Go on.")),
    assistant("Yes."),
    theirs,
  ]);
  const detail = () => gateway.call("compaction.detail", { key, entryId: "theirs" });
  expect((await detail()).loss).toMatchObject({
    items: [{ text: RULE, entryId: "rule" }],
    inventedQuotes: ["feed the roses daily"],
  });
  await gateway.call("compaction.keep", { key, entryId: "theirs", factIds: ["rule:0"] });
  expect([await contextText(), (await detail()).loss.items[0].kept]).toEqual([expect.stringContaining(RULE), true]);
  await gateway.core.writer.append(key, turns(6));
  expect((await gateway.call("compaction.run", { key })).summary).toContain(`- ${RULE}`);
});

test.skipIf(NO_SAMPLES)(`OpenClaw's own compactions are listed, explained and undone ${NEEDS_SAMPLES}`, async () => {
  const home = new TestHome();
  cpSync(join(SAMPLES, "state-2026.7"), home.path, { recursive: true });
  const gateway = await home.open();
  const triggers = async (name) =>
    (await gateway.call("compaction.history", { key: name })).map(({ trigger, outcome }) => `${trigger} ${outcome}`);
  expect(await triggers("agent:main:overflow")).toEqual(["overflow done"]);
  expect(await triggers("agent:work:overflow")).toEqual(["overflow done"]);
  expect(await triggers("agent:work:threshold")).toEqual(["threshold done", "undefined done"]);
  const work = { key: "agent:work:main" };
  const [{ transcriptId, entryId }] = await gateway.call("compaction.history", work);
  const { loss } = await gateway.call("compaction.detail", { ...work, transcriptId, entryId });
  expect(loss.items.map(({ text }) => text)).toContain("Read garden.txt first.");
  const { leafId } = await gateway.call("compaction.undo", work);
  expect([leafId, home.rows("work")[work.key].sessionId]).toEqual(["6e6a417c", "04015a46-4fe3-47dd-98c3-ea79fd8259ac"]);
});
