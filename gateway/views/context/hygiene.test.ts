import fc from "fast-check";
import { expect, test } from "vitest";
import { proseOf } from "../../conversation/message.ts";
import { toWireMessages } from "../../home/agent/turn/wire-messages.ts";
import { messageOfEntry } from "../../sources/session-format/message.ts";
import { applyHygiene } from "./hygiene.ts";

const call = (id) => ({ type: "toolCall", id, name: "read", arguments: {} });
const user = (content, extra) => ({ role: "user", content, ...extra });
const reply = (content, extra) => ({ role: "assistant", content, stopReason: "stop", ...extra });
const result = (toolCallId, content = "done", extra = {}) => ({
  role: "toolResult",
  toolCallId,
  toolName: "read",
  content,
  ...extra,
});
const contextOf = (...stored) =>
  stored.map((message, index) =>
    messageOfEntry(message.type ? message : { type: "message", id: `e${index}`, message }),
  );

test("says why each message is left out", () => {
  const { messages, omitted } = applyHygiene(
    contextOf(
      user("hi"),
      reply("status", { model: "gateway-injected" }),
      reply([call("a")], { stopReason: "aborted" }),
      result("a"),
      reply("", { stopReason: "error" }),
      reply(" no_reply"),
      user("  "),
      reply([call("b")]),
      result("b"),
      result("b"),
    ),
  );
  expect(messages.map(({ entryId }) => entryId)).toEqual(["e0", "e7", "e8"]);
  expect([...omitted.values()]).toEqual([
    "written by the program, not the model",
    "aborted reply",
    "tool result without its call",
    "failed reply",
    "silent reply",
    "nothing to send",
    "repeated tool result",
  ]);
});

test("moves a late result to its call, and stands in for a missing one", () => {
  const { messages } = applyHygiene(
    contextOf(user("go"), reply([call("a"), call("b")]), user("wait"), result("b", "late")),
  );
  expect(messages.slice(2).map(proseOf)).toEqual([expect.stringContaining("interrupted"), "late", "wait"]);
});

test("drops signed thinking from before the summary whole, and keeps newer thinking unchanged", () => {
  const thought = (thinking) => ({ type: "thinking", thinking, thinkingSignature: `signed ${thinking}` });
  const { messages } = applyHygiene(
    contextOf(
      { type: "compaction", id: "c", summary: "Earlier" },
      user("one"),
      reply([thought("old"), "A"]),
      user("two"),
      reply([thought(" new "), "B"]),
    ).map((message, index) => ({ ...message, kept: index === 1 || index === 2 })),
  );
  expect(messages.flatMap(({ blocks }) => blocks.filter(({ type }) => type === "thinking"))).toEqual([
    thought(" new "),
  ]);
});

test("any history, cut anywhere, becomes one that providers accept", () => {
  const id = fc.constantFrom("a", "b", "call_1", "", "not valid!", "x".repeat(80));
  const message = fc.oneof(
    fc.constantFrom("hi", "", " ").map((text) => user(text)),
    fc
      .tuple(
        fc.array(id, { maxLength: 3 }),
        fc.constantFrom("ok", "", "NO_REPLY"),
        fc.constantFrom("stop", "aborted", "error"),
      )
      .map(([ids, text, stopReason]) => reply([text, ...ids.map(call)], { stopReason })),
    id.map((toolCallId) => result(toolCallId)),
  );
  fc.assert(
    fc.property(fc.array(message, { maxLength: 14 }), (history) => {
      const wire = toWireMessages(applyHygiene(contextOf(...history)).messages, { ref: "mock/model" });
      const shape = wire.map(({ role }) => role[0]).join("");
      expect(shape).toMatch(/^u(?:a(?:t+u?|u))*$/);
      const calls = wire.flatMap(({ content }) =>
        content.filter(({ type }) => type === "toolCall").map(({ id }) => id),
      );
      expect(wire.flatMap(({ toolCallId }) => toolCallId ?? [])).toEqual(calls);
      expect(new Set(calls).size).toBe(calls.length);
      for (const callId of calls) expect(callId).toMatch(/^[\w-]{1,40}$/);
    }),
    { seed: 7, numRuns: 500 },
  );
});

test("a stopped reply's words are sent only if it was ours: OpenClaw leaves its own out", () => {
  const stopped = (fields) => reply([{ type: "text", text: "Half" }], { stopReason: "aborted", ...fields });
  const { messages, omitted } = applyHygiene(contextOf(stopped(), stopped({ tidemark: {} })));
  expect([messages.length, [...omitted.values()]]).toEqual([1, ["aborted reply"]]);
});
