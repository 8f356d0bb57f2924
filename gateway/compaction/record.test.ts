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
