import { expect, test } from "vitest";
import { KEY as MAIN, openChat } from "../../testing/chat.ts";
import { assistant, filler, toolCalls, toolResult, user, withId } from "../../testing/entries.ts";
import { TestHome } from "../../testing/home.ts";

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
    record: "a log entry, not a message",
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

test("a kept message in a successor still has its history: seen at it, forked, and edited", async () => {
  const { gateway, home, server } = await openChat({ defaults: { compaction: { truncateAfterCompaction: true } } });
  const long = assistant(filler(3000));
  home.addSession(MAIN, [user("The gate code is plum."), long, withId("kept", user("And then?")), assistant("Home.")]);
  const call = (method, params) => gateway.call(method, { key: MAIN, ...params });
  const compactions = async () =>
    (await gateway.call("sessions.records", { recount: true })).sessions.find(({ key }) => key === MAIN)
      .compactionCount;
  await call("compaction.run", { firstKeptEntryId: "kept", useModel: false });
  expect(await compactions()).toBe(1);
  expect((await call("context.gauge", { at: "kept" })).messageCount).toBe(3);
  const { key: fork } = await call("sessions.fork", { entryId: "kept" });
  expect((await call("context.gauge", { key: fork })).messageCount).toBe(3);

  await call("chat.edit", { entryId: "kept", text: "And before?", wait: true });
  expect(server.requests.at(-1).messages.map(({ text }) => text)).toEqual([
    "The gate code is plum.",
    filler(3000),
    expect.stringContaining("And before?"),
  ]);
  expect([await compactions(), home.rows()[MAIN].compactionCount]).toEqual([0, 1]);
});
