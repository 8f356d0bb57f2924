import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { KEY, sceneOf, turns } from "../testing/compaction-scene.ts";
import { assistant, user, withId } from "../testing/entries.ts";

const entriesOf = (home) =>
  readFileSync(home.rows()[KEY].sessionFile, "utf8")
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => JSON.parse(line));

test("a compaction is one entry in the transcript and a checkpoint in the row, as OpenClaw reads them", async () => {
  const { home, gateway } = await sceneOf([
    ...turns(6),
    withId("cut", user("More.")),
    withId("end", assistant("Yes.")),
  ]);
  const { entryId, summary, tokensBefore } = await gateway.call("compaction.run", {
    key: KEY,
    firstKeptEntryId: "cut",
  });
  const sizes = { firstKeptEntryId: "cut", tokensBefore };
  expect(entriesOf(home).at(-1)).toMatchObject({ type: "compaction", id: entryId, parentId: "end", summary, ...sizes });
  expect(home.rows()[KEY].compactionCheckpoints).toMatchObject([
    { reason: "manual", sessionKey: KEY, ...sizes, preCompaction: { leafId: "end" }, postCompaction: { entryId } },
  ]);
});

test("a successor keeps the settings in force, and a repeat that is short or came later", async () => {
  const long = "Please book the 09:40 ferry for two.";
  const asked = (id, text, timestamp) => [withId(id, user(text, { timestamp })), assistant("Done.")];
  const tail = [asked("a", long, 1000), asked("b", long, 62_000), asked("c", "Yes", 63_000), asked("d", "Yes", 64_000)];
  const level = { type: "thinking_level_change", id: "level", thinkingLevel: "high" };
  const { home, gateway } = await sceneOf([level, ...turns(6), ...tail.flat()], {
    compaction: { truncateAfterCompaction: true },
  });
  await gateway.call("compaction.run", { key: KEY, firstKeptEntryId: "a" });
  const kept = entriesOf(home).filter(({ type, message }) => type !== "compaction" && message?.role !== "assistant");
  expect(kept.map(({ id }) => id)).toEqual(["level", "a", "b", "c", "d"]);
});

test("a branch from a compaction answers with the key that the session chose", async () => {
  const { gateway, server } = await sceneOf(turns(6));
  await gateway.call("models.setKey", { provider: "mock:work", key: "work-key" });
  await gateway.call("chat.send", { key: KEY, text: "/auth mock:work", wait: true });
  const { entryId } = await gateway.call("compaction.run", { key: KEY, useModel: false });
  const branch = await gateway.call("compaction.branch", { key: KEY, entryId: String(entryId) });
  const send = () => gateway.call("chat.send", { ...branch, text: "Go on.", wait: true });
  await gateway.call("home.trust", (await send().catch((error) => error)).details.trust);
  await send();
  expect(server.requests.map(({ apiKey }) => apiKey)).toEqual(["work-key"]);
});

test.each([false, true])(
  "a branch from a compaction has the pins and retirements made since (successor files: %s)",
  async (truncateAfterCompaction) => {
    const tail = [withId("cut", user("Which berth?")), withId("berth", assistant("The one by the crane."))];
    const { gateway } = await sceneOf([withId("rule", user("Never water the cactus.")), ...turns(6), ...tail], {
      compaction: { truncateAfterCompaction },
    });
    const { entryId } = await gateway.call("compaction.run", { key: KEY, firstKeptEntryId: "cut" });
    const { transcriptId } = await gateway.call("transcript.page", { key: KEY });
    await gateway.call("transcript.pin", { key: KEY, entryId: "berth", pinned: true });
    await gateway.core.writer.append(KEY, turns(6, 500, 6));
    await gateway.call("compaction.run", { key: KEY });
    await gateway.call("compaction.retire", { key: KEY, factId: "rule", retired: true });

    const { key } = await gateway.call("compaction.branch", { key: KEY, transcriptId, entryId: String(entryId) });
    await gateway.core.writer.append(key, turns(6, 500, 12));
    const { summary } = await gateway.call("compaction.run", { key });
    expect([summary.includes("by the crane"), summary.includes("cactus")]).toEqual([true, false]);
  },
);
