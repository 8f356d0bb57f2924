import { expect, test } from "vitest";
import { assistant, toolCalls, toolResult, user, withId } from "../testing/entries.ts";
import { TestHome } from "../testing/home.ts";

const KEY = "agent:main:notes";

async function open(entries) {
  const home = new TestHome();
  home.addSession(
    KEY,
    Object.entries(entries).map(([id, entry]) => withId(id, entry)),
  );
  const gateway = await home.open();
  const stateOf = async (entryId, transcriptId) => {
    const { entry } = await gateway.call("transcript.entry", { key: KEY, entryId, transcriptId });
    return entry.omitted ?? entry.state;
  };
  return { gateway, stateOf };
}

test("an entry that no request holds is not in context, and says why", async () => {
  const { gateway, stateOf } = await open({
    asked: user("go"),
    failed: assistant("half", { stopReason: "error" }),
    stopped: assistant("", { stopReason: "aborted" }),
    silent: assistant("NO_REPLY"),
    record: { type: "model_change", provider: "mock", modelId: "m" },
    call: toolCalls(["a", "read"]),
    between: user("well?"),
    late: toolResult("a", "found"),
    stray: toolResult("b", "lost"),
  });
  const expected = {
    asked: "context",
    failed: "failed reply",
    stopped: "aborted reply",
    silent: "silent reply",
    record: "a record, not a message",
    call: "context",
    between: "context",
    late: "context",
    stray: "tool result without its call",
  };
  for (const [id, state] of Object.entries(expected)) expect(await stateOf(id), id).toBe(state);
  const { entries } = await gateway.call("transcript.page", { key: KEY });
  expect(Object.fromEntries(entries.map(({ id, state, omitted }) => [id, omitted ?? state]))).toEqual(expected);
});

test("what came before a reset is out of context, until that transcript is continued", async () => {
  const { gateway, stateOf } = await open({ asked: user("go"), answered: assistant("done") });
  await gateway.call("sessions.reset", { key: KEY });
  const [{ transcriptId }] = await gateway.call("sessions.timeline", { key: KEY });
  expect(await stateOf("answered", transcriptId)).toBe("outside");
  await gateway.call("sessions.continue", { key: KEY, transcriptId });
  expect(await stateOf("answered", transcriptId)).toBe("context");
});

test("a summary that a later one replaced is summarised, even inside the kept tail", async () => {
  const { stateOf } = await open({
    old: user("first"),
    kept: user("second"),
    earlier: { type: "compaction", summary: "one", firstKeptEntryId: "kept" },
    later: { type: "compaction", summary: "two", firstKeptEntryId: "kept" },
  });
  expect(await Promise.all(["old", "kept", "earlier", "later"].map((id) => stateOf(id)))).toEqual([
    "summarised",
    "context",
    "summarised",
    "context",
  ]);
});
