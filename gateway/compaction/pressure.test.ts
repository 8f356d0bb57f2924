import { describe, expect, test } from "vitest";
import { KEY as key, sceneOf, turns } from "../testing/compaction-scene.ts";
import { assistant, filler, toolCalls, toolResult, user, withId } from "../testing/entries.ts";

const compact = (gateway, options = {}) => gateway.call("compaction.run", { key, ...options });
const pin = (gateway, entryId, pinned = true) => gateway.call("transcript.pin", { key, entryId, pinned });
const said = (text, fields) => [user(text, fields), assistant("Noted.")];
const chatter = (count, from = 0) => Array.from({ length: count }, (_, at) => said(`${filler(40, from + at)}.`)).flat();

describe("a session of the user's own words", () => {
  test("is left alone, at no cost, while they fit the ledger", async () => {
    const { gateway, server } = await sceneOf(Array.from({ length: 5 }, (_, at) => user(`a\n${filler(200, at)}`)));
    await expect(compact(gateway)).rejects.toThrow("nearly all your own words");
    expect(server.requests).toEqual([]);
  });

  test("shrinks at each overflow, though config claims a window that would hold them all", async () => {
    const { gateway, server, contextText } = await sceneOf([...said("Never post before nine."), ...chatter(150)], {
      claimedWindow: 128_000,
    });
    server.respond(({ text }) => {
      if (text.includes("<conversation>")) return "Talk of boats.";
      return text.length > 20_000 ? { error: { status: 400, message: "context length exceeded" } } : "Answered.";
    });
    await gateway.call("chat.send", { key, text: "Still there?" });
    await expect.poll(contextText, { timeout: 20_000 }).toMatch(/Never post before nine\.[\s\S]*Answered\.$/);
  });
});

describe.each([false, true])("pins (successor files: %s)", (truncateAfterCompaction) => {
  const options = { compaction: { truncateAfterCompaction } };
  const RESULT = "berth 14 is free on Sundays";

  test("one on a tool result holds through an undo, until it is taken off", async () => {
    const entries = [user("Look."), toolCalls(["c", "read"]), withId("result", toolResult("c", RESULT)), ...turns(3)];
    const { gateway, contextText } = await sceneOf(entries, options);
    const { transcriptId } = await gateway.call("transcript.page", { key });
    const setPin = (pinned) => gateway.call("transcript.pin", { key, transcriptId, entryId: "result", pinned });
    const holdsAfterCompacting = async () => {
      await gateway.core.writer.append(key, turns(2));
      return (await compact(gateway)).summary.includes(RESULT);
    };
    expect(await holdsAfterCompacting()).toBe(false);
    await setPin(true);
    expect(await contextText()).toContain(RESULT);
    await gateway.call("compaction.undo", { key });
    expect([await holdsAfterCompacting(), await holdsAfterCompacting()]).toEqual([true, true]);
    await setPin(false);
    expect(await holdsAfterCompacting()).toBe(false);
  });

  test("what is pinned or retired during a preview counts at the next compaction", async () => {
    const entries = [withId("one", user("Use tabs.")), withId("two", user("Be brief.")), ...turns(3)];
    const { gateway } = await sceneOf(entries, options);
    const { draftId, summary } = await gateway.call("compaction.draft", { key });
    await pin(gateway, "one");
    await gateway.call("compaction.retire", { key, factId: "two", retired: true });
    await gateway.call("compaction.commit", { key, draftId, summary });
    await gateway.core.writer.append(key, turns(3, 500, 3));
    expect((await compact(gateway)).summary).toMatch(/^(?![\s\S]*Be brief)[\s\S]*- \(kept message\) Use tabs\./);
  });
});

test("a pin too large for the window is refused, and pins that fill it are named as the cause", async () => {
  const replies = [0, 1, 2, 3].map((at) => withId(`reply${at}`, assistant(filler(1200, at))));
  const { gateway, server } = await sceneOf([withId("huge", user(filler(3000))), ...replies], { window: 4000 });
  await expect(pin(gateway, "huge")).rejects.toThrow("too large to keep");
  for (const { id } of replies) await pin(gateway, id);
  await expect(compact(gateway)).rejects.toThrow("Stop keeping some messages");
  expect(server.requests).toEqual([]);
});

test("a ledger made for a large window is cut down for a small one, with nothing new to summarise", async () => {
  const { home, gateway, server } = await sceneOf([...said("Never post before nine."), ...chatter(150), ...turns(6)]);
  await compact(gateway);
  home.write("tidemark.json", JSON.stringify(server.config({ ids: ["model"], window: 4000 })));
  const small = await compact(gateway);
  expect(small.tokensAfter).toBeLessThan(800);
  expect(small.summary).toContain("Never post before nine.");
});

test("an editor that changes line ends retires nothing", async () => {
  const { gateway } = await sceneOf([...said("Two things:\nthe ferry, the tent"), ...turns(3)]);
  const { draftId, summary } = await gateway.call("compaction.draft", { key });
  await gateway.call("compaction.commit", { key, draftId, summary: summary.replaceAll("\n", "\r\n") });
  await gateway.core.writer.append(key, turns(3, 500, 3));
  expect((await compact(gateway)).summary).toContain("Two things:\nthe ferry, the tent");
});
