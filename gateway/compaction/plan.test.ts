import fc from "fast-check";
import { expect, test } from "vitest";
import { configSchema } from "../config/schema.ts";
import { toolCallsOf } from "../conversation/message.ts";
import { messageOfEntry } from "../sources/session-format/message.ts";
import { KEY, sceneOf, turns } from "../testing/compaction-scene.ts";
import { assistant, filler, toolCalls, toolResult, usage, user, withId } from "../testing/entries.ts";
import { randomTranscript } from "../testing/random-transcript.ts";
import { type Plan, planCompaction } from "./plan.ts";
import { packChunks, toTextBlocks } from "./summarise/stages.ts";

const settings = configSchema.parse({}).agents.defaults.compaction;

test("for random trees and every cut: no tool pair is parted, nothing falls between, and every request fits", async () => {
  const { home, gateway, server } = await sceneOf([], { window: 700 });
  let [cutsTried, committed] = [0, 0];
  await fc.assert(
    fc.asyncProperty(randomTranscript, async (text) => {
      home.addSession(KEY, text);
      const context = await gateway.core.meter.measure((await gateway.core.sessions.open({ key: KEY })).transcript);
      const messages = context.messages.slice(context.compaction ? 1 : 0);
      for (const firstKeptEntryId of [...messages.map(({ entryId }) => entryId), null]) {
        let plan: Plan;
        try {
          plan = planCompaction(context, {
            settings,
            window: 200_000,
            request: { trigger: "manual", firstKeptEntryId },
          });
        } catch (error) {
          expect(error.code).toBe("nothing-to-do");
          continue;
        }
        cutsTried++;
        expect([...plan.summarised, ...plan.kept]).toEqual(messages);
        const called = plan.summarised.flatMap(toolCallsOf).map(({ id }) => id);
        expect(plan.kept.filter(({ toolCallId }) => called.includes(toolCallId))).toEqual([]);
        const result = await gateway.call("compaction.run", { key: KEY, firstKeptEntryId }).catch((error) => {
          expect(error.message).toMatch(/save nothing|no smaller|would fill the window/);
        });
        if (!result) continue;
        committed++;
        const after = await gateway.call("context.messages", { key: KEY });
        expect(after.messages.map(({ entryId }) => entryId)).toEqual([
          result.entryId,
          ...plan.kept.map(({ entryId }) => entryId),
        ]);
        await gateway.call("compaction.undo", { key: KEY });
        const undone = await gateway.call("context.messages", { key: KEY });
        expect(undone.messages.map(({ entryId }) => entryId)).toEqual(context.messages.map(({ entryId }) => entryId));
      }
    }),
    { seed: 4, numRuns: 40 },
  );
  expect(server.rejections()).toEqual([]);
  expect(Math.min(cutsTried, committed * 2)).toBeGreaterThan(60);
});

test("chunks hold all the text in order, within their capacity, and never part a call from its result", async () => {
  const count = async (texts) => texts.map(({ length }) => length);
  const message = (entry, at) => messageOfEntry({ ...entry, id: `${at}` });
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(fc.boolean(), fc.nat(400)), { maxLength: 30 }),
      fc.integer({ min: 300, max: 3000 }),
      async (steps, capacity) => {
        const entries = steps.flatMap(([tool, size], at) =>
          tool
            ? [toolCalls([`c${at}`, `call${at}_`]), toolResult(`c${at}`, `${filler(size)} end${at}_`)]
            : [user(filler(size, at))],
        );
        const chunks = await packChunks(toTextBlocks(entries.map(message)), capacity, count);
        steps.forEach(([tool, size], at) => {
          if (tool) expect(chunks.find((chunk) => chunk.includes(`call${at}_`))).toContain(`end${at}_`);
          else expect(chunks.join("").replaceAll("\n", "")).toContain(filler(size, at));
        });
        expect(Math.max(0, ...chunks.map(({ length }) => length))).toBeLessThanOrEqual(capacity);
      },
    ),
    { seed: 5, numRuns: 100 },
  );
});

test("by hand it is a hard checkpoint, unless a tail is configured", async () => {
  const hard = await sceneOf(turns(6));
  const result = await hard.gateway.call("compaction.run", { key: KEY });
  expect([result.firstKeptEntryId, await hard.contextIds()]).toEqual([result.entryId, [result.entryId]]);
  const soft = await sceneOf(turns(6), { compaction: { keepRecentTokens: 1000 } });
  await soft.gateway.call("compaction.run", { key: KEY });
  expect((await soft.contextText()).match(/reply-\d/g)).toEqual(["reply-4", "reply-5"]);
});

test("a pending tool block stays in the tail, and an aborted one holds nothing open", async () => {
  const block = withId("block", toolCalls(["a", "read"], ["b", "read"]));
  const pending = await sceneOf([...turns(3), user("Go."), block, withId("result", toolResult("a", "ok"))]);
  await pending.gateway.call("compaction.run", { key: KEY });
  expect((await pending.contextIds()).slice(1)).toEqual(["block", "result"]);
  const aborted = await sceneOf([...turns(3), user("Go."), assistant("", { ...block.message, stopReason: "aborted" })]);
  await aborted.gateway.call("compaction.run", { key: KEY });
  expect(await aborted.contextIds()).toHaveLength(1);
});

test("a second compaction reads the first summary and the tail that the first kept", async () => {
  const { gateway, server } = await sceneOf(turns(6), { compaction: { keepRecentTokens: 1000 } });
  server.script("FIRST SUMMARY");
  await gateway.call("compaction.run", { key: KEY });
  await gateway.core.writer.append(KEY, turns(3, 500, 6));
  await gateway.call("compaction.run", { key: KEY });
  expect(server.requests[1].text).toContain("FIRST SUMMARY");
  expect(server.requests[1].text.match(/reply-\d/g)).toEqual(["reply-4", "reply-5", "reply-6"]);
});

test("a huge shell output at the end is not kept as the tail", async () => {
  const shell = { type: "message", message: { role: "bashExecution", command: "find .", output: filler(5000) } };
  const { gateway } = await sceneOf([...turns(3), shell], { compaction: { keepRecentTokens: 300 } });
  expect(await gateway.call("compaction.plan", { key: KEY })).toMatchObject({ keptCount: 0 });
});

test("the size afterwards takes the system prompt as the server counted it, where that is less than was sent", async () => {
  const { gateway } = await sceneOf([user("Hi"), assistant("Hello", usage(305)), ...turns(6)]);
  const context = await gateway.core.meter.measure((await gateway.core.sessions.open({ key: KEY })).transcript);
  const plan = (fixedTokens) =>
    planCompaction(context, { settings, window: 8192, request: { trigger: "threshold", fixedTokens } });
  expect([plan(1600).fixedTokens, plan(100).fixedTokens]).toEqual([300, 100]);
});
