import { readFileSync, writeFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { KEY as key, sceneOf, turns } from "../testing/compaction-scene.ts";
import { assistant, filler, toolCalls, toolResult, user, withId } from "../testing/entries.ts";

const THEIRS = { type: "compaction", id: "theirs", summary: "Earlier work.", firstKeptEntryId: "theirs" };
const RULE = withId("rule", user("Never water the cactus."));
/** Makes what comes before it distant. */
const BULK = Array.from({ length: 18 }, () => assistant("x ".repeat(2 ** 19)));
const draft = (gateway) => gateway.call("compaction.draft", { key, useModel: false });

/** How often the line of an entry is read from now on. */
async function readsOf(gateway, entryId) {
  const { transcript } = await gateway.core.sessions.open({ key });
  const read = vi.spyOn(Object.getPrototypeOf(transcript.source), "read");
  read.mockClear();
  return () => read.mock.calls.flatMap(([spans]) => spans).filter((span) => Object(span).id === entryId).length;
}

test("the history behind another program's compaction is read once for a whole preview", async () => {
  const older = { ...THEIRS, id: "older", firstKeptEntryId: "older" };
  const { gateway } = await sceneOf([RULE, older, ...turns(2), THEIRS, ...turns(4, 500, 2)]);
  const reads = await readsOf(gateway, "rule");
  const [{ cuts }] = await Promise.all([1, 2].map(() => gateway.call("compaction.plan", { key })));
  const firstKeptEntryId = cuts[3].entryId;
  await gateway.call("compaction.plan", { key, firstKeptEntryId });
  await gateway.call("transcript.pin", { key, entryId: firstKeptEntryId, pinned: true });
  const shorter = await gateway.call("compaction.draft", { key, firstKeptEntryId });
  expect(shorter.ledger.map(({ text }) => text).at(-1)).toBe("Do step 3.");
  const { draftId, summary } = await draft(gateway);
  expect(summary).toMatch(/cactus\.[\s\S]*- Do step 3\.[\s\S]*Last request: Do step 5\./);
  await gateway.call("compaction.commit", { key, draftId, summary });
  expect(reads()).toBe(1);
});

test("what was read follows new messages, pins, retirements and a rewrite of the same length", async () => {
  const { file, gateway } = await sceneOf([RULE, withId("reply", assistant("Berth 14.")), THEIRS, ...turns(4)]);
  const texts = async () => (await draft(gateway)).ledger.map(({ text }) => text);
  expect(await texts()).toContain("Never water the cactus.");
  await gateway.core.writer.append(key, [user("And the fern.")]);
  expect(await texts()).toContain("And the fern.");
  await gateway.call("transcript.pin", { key, entryId: "reply", pinned: true });
  expect(await texts()).toContain("Berth 14.");
  writeFileSync(file, readFileSync(file, "utf8").replace("cactus", "orchid"));
  expect((await texts()).filter((text) => text.startsWith("Never"))).toEqual(["Never water the orchid."]);
  await gateway.call("compaction.retire", { key, factId: "rule", retired: true });
  expect((await texts()).filter((text) => text.startsWith("Never"))).toEqual([]);
});

test("what was read for one branch is not used for another", async () => {
  const fern = [withId("fork", assistant("Which plant?")), user("The fern."), ...turns(4)];
  const { gateway } = await sceneOf([RULE, THEIRS, user("Go on."), ...fern]);
  expect((await draft(gateway)).summary).toContain("The fern.");
  await gateway.core.writer.append(key, [{ type: "leaf", targetId: "fork" }, user("The moss."), ...turns(4)]);
  expect((await draft(gateway)).summary.match(/The (?:fern|moss)\./g)).toEqual(["The moss."]);
});

test("of distant calls, those that changed a file count, however they are written", { tags: "slow" }, async () => {
  const far = [
    ...[toolCalls(["a", "Edit", { path: "kept.ts" }], ["b", "write", { path: "failed.ts" }]), assistant("Waiting.")],
    ...[toolResult("a", "ok"), toolResult("b", "no", { isError: true })],
    ...[toolCalls(["c", "write", { path: "aborted.ts" }]), toolCalls(["c", "read"]), toolResult("c", "ok")],
    ...[toolCalls(["d", "write_file", { path: "escaped.ts" }]), toolResult("d", "ok")],
  ];
  const { file, gateway } = await sceneOf([...far, ...BULK, THEIRS, ...turns(4)]);
  writeFileSync(file, readFileSync(file, "utf8").replace('"name":"write_file"', '"name" : "write\\u005ffile"'));
  const { ledger } = await draft(gateway);
  expect(ledger.filter(({ kind }) => kind === "file").map(({ text }) => text)).toEqual(["kept.ts", "escaped.ts"]);
});

test("a plan shows its progress through a long history, and can be cancelled there", async () => {
  const { gateway } = await sceneOf([RULE, ...BULK, THEIRS, ...turns(4)]);
  const stop = gateway.subscribe((event) => {
    if (event.type === "activity" && event.activities[0]?.done) void gateway.call("compaction.cancel", { key });
  });
  await expect(gateway.call("compaction.plan", { key })).rejects.toMatchObject({ code: "cancelled" });
  stop();
  await expect.poll(() => gateway.call("activity.list", {})).toEqual([]);
  expect((await draft(gateway)).summary).toContain("Never water the cactus.");
});

test("a plan's size is a close upper bound where the past overfills the ledger", async () => {
  const chatter = Array.from({ length: 300 }, (_, at) => [user(`${filler(30, at)}.`), assistant("Noted.")]).flat();
  const { gateway } = await sceneOf([...chatter, THEIRS, ...turns(8)], { window: 8000 });
  const plan = await gateway.call("compaction.plan", { key });
  const { tokensAfter } = await gateway.call("compaction.draft", { key });
  expect(tokensAfter).toBeLessThanOrEqual(plan.tokensAfter);
  expect(tokensAfter).toBeGreaterThan((plan.tokensAfter - plan.summaryTokens) * 0.9);
});
