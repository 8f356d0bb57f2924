import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { configSchema } from "../../config/schema.ts";
import { proseOf } from "../../conversation/message.ts";
import { MINUTE } from "../../shared/units.ts";
import { messageOfEntry } from "../../sources/session-format/message.ts";
import { KEY, openChat } from "../../testing/chat.ts";
import { toolCalls, toolResult, user } from "../../testing/entries.ts";
import { pruneToolResults } from "./pruning.ts";

const ON = { mode: "cache-ttl", keepLastAssistants: 1 };

function step(id, timestamp) {
  const { message } = toolCalls([id, "read"]);
  return [{ type: "message", message: { ...message, timestamp } }, toolResult(id, "word ".repeat(6000))];
}
const history = [...step("boot", 1), user("go"), ...step("a", 2), ...step("b", 3), ...step("c", 4)];

/** Each tool result's length, in thousands of characters. */
function sizesAfter(minutes, contextPruning, entries = history) {
  const settings = configSchema.parse({ agents: { defaults: { contextPruning } } }).agents.defaults.contextPruning;
  return pruneToolResults(entries.map(messageOfEntry), settings, { window: 30_000, now: minutes * MINUTE })
    .filter(({ role }) => role === "toolResult")
    .map((message) => Math.round(proseOf(message).length / 1000));
}

test.each([
  [{}, [30, 3, 3, 30]],
  [{ mode: "off" }, [30, 30, 30, 30]],
  [{ ttl: 7 }, [30, 30, 30, 30]],
  [{ keepLastAssistants: 2 }, [30, 3, 30, 30]],
  [{ softTrim: { maxChars: 30_000 }, hardClear: { enabled: false } }, [30, 30, 30, 30]],
  [{ softTrim: { headChars: 5000, tailChars: 2000 } }, [30, 7, 7, 30]],
  [{ tools: { deny: ["RE*"] } }, [30, 30, 30, 30]],
  [{ tools: { allow: ["write"] } }, [30, 30, 30, 30]],
  [{ minPrunableToolChars: 0 }, [30, 0, 0, 30]],
  [{ minPrunableToolChars: 0, hardClearRatio: 0.54 }, [30, 0, 3, 30]],
  [{ minPrunableToolChars: 0, hardClear: { enabled: false } }, [30, 3, 3, 30]],
])("six minutes after the last call, %j leaves %j", (settings, sizes) => {
  expect(sizesAfter(6, { ...ON, ...settings })).toEqual(sizes);
});

test("a cleared result reads as config says", () => {
  const hardClear = { placeholder: "x".repeat(1000) };
  expect(sizesAfter(6, { ...ON, minPrunableToolChars: 0, hardClear })).toEqual([30, 1, 1, 30]);
});

test("a context under softTrimRatio is left alone", () => {
  const short = [user("go"), ...step("a", 2), ...step("b", 3)];
  expect([0.4, 0.6].map((softTrimRatio) => sizesAfter(6, { ...ON, softTrimRatio }, short))).toEqual([
    [3, 30],
    [30, 30],
  ]);
});

test("what was pruned stays pruned, and no more, while the new cache lasts", () => {
  const later = [...history, ...step("d", 6 * MINUTE), ...step("e", 7 * MINUTE)];
  expect(sizesAfter(8, ON, later)).toEqual([30, 3, 3, 30, 30, 30]);
});

test("the request is pruned, and the transcript is not", async () => {
  const { home, server, say } = await openChat({ defaults: { contextPruning: { ...ON, softTrimRatio: 0.1 } } });
  const file = home.addSession(KEY, history);
  const before = readFileSync(file, "utf8");
  await say("Go on");
  const results = server.requests[0].messages.filter(({ role }) => role === "tool");
  expect(results.map(({ text }) => text.includes("trimmed from 30000"))).toEqual([false, true, true, false]);
  expect(readFileSync(file, "utf8").startsWith(before)).toBe(true);
});
