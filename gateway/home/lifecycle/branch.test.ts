import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { PIN } from "../../conversation/marks.ts";
import { customEntry } from "../../sources/session-format/stored-entry.ts";
import { KEY, openChat } from "../../testing/chat.ts";
import { assistant, filler, toolCalls, toolResult, usage, user, withId } from "../../testing/entries.ts";

const conversation = () => [
  withId("ask", user("Plan the trip.")),
  withId("plan", assistant("By train or by air?", usage(500, 20))),
  withId("air", user("By air.")),
  toolCalls(["c1", "write", { path: "flights.md" }], ["c2", "write", { path: "denied.md" }]),
  toolResult("c1", "Written."),
  toolResult("c2", "No.", { isError: true }),
  withId("booked", assistant("Flights are listed.", usage(9000, 20))),
];

test("continuing from an entry tells the model what was left, corrects the count, and can be reversed", async () => {
  const { home, gateway, server, say, row, entries } = await openChat();
  const file = home.addSession(KEY, conversation(), { totalTokens: 9020, sessionStartedAt: 1 });
  const before = readFileSync(file, "utf8");
  expect(await gateway.call("sessions.branch", { key: KEY, entryId: "plan" })).toEqual({ previousLeafId: "booked" });
  expect(readFileSync(file, "utf8").startsWith(before)).toBe(true);
  const left = entries().at(-1);
  expect(left).toMatchObject({ type: "branch_summary", parentId: "plan", fromId: "booked" });
  expect(left?.summary).toMatch(/5 messages.*By air\..*flights\.md.*Flights are listed/s);
  expect(left?.summary).not.toMatch(/denied|Plan the trip/);
  expect(row().totalTokens).toBeGreaterThan(520);
  expect(row().totalTokens).toBeLessThan(700);

  await say("By train.");
  expect(server.requests[0]?.text).toContain("Plan the trip.");
  expect(server.requests[0]?.messages.flatMap(({ toolCalls }) => toolCalls)).toEqual([]);

  await gateway.call("sessions.branch", { key: KEY, entryId: "booked" });
  expect(entries().at(-1)).toMatchObject({
    parentId: "booked",
    summary: expect.stringMatching(/2 messages.*By train/s),
  });
});

test("an edit tells of changed files but not of the old words", async () => {
  const { home, gateway, server } = await openChat();
  home.addSession(KEY, conversation());
  await gateway.call("chat.edit", { key: KEY, entryId: "air", text: "By train.", wait: true });
  expect(server.requests[0]?.text).toContain("flights.md");
  expect(server.requests[0]?.text).not.toContain("By air.");
});

test("the conversation can go on from any entry, and providers accept it", async () => {
  const { home, gateway, server, say, entries } = await openChat();
  home.addSession(KEY, conversation());
  for (const { id } of entries()) {
    await gateway.call("sessions.branch", { key: KEY, entryId: id });
    expect((await say("Go on.")).status).toBe("replied");
  }
  expect(server.rejections()).toEqual([]);
  await expect(gateway.call("sessions.branch", { key: KEY, entryId: "nowhere" })).rejects.toThrow(/no entry/);
});

test("a fork holds one branch with its pins, names its parent, and leaves that alone", async () => {
  const { home, gateway, row, entries } = await openChat();
  const file = home.addSession(KEY, conversation(), { label: "Trip", pinnedAt: 1, thinkingLevel: "low" });
  await gateway.core.writer.append(KEY, [customEntry(PIN, { targetId: "ask", pinned: true })]);
  const before = readFileSync(file, "utf8");
  const fork = await gateway.call("sessions.fork", { key: KEY, entryId: "plan" });
  const { key } = fork;
  expect(fork).toMatchObject({ kind: "fork", title: "Fork of Trip", parentKey: KEY, pinned: false, tokens: 520 });
  expect(row(key)).toMatchObject({ forkedFromParent: true, thinkingLevel: "low" });
  expect(readFileSync(String(row(key).sessionFile), "utf8")).toContain(`"parentSession":${JSON.stringify(file)}`);
  expect(entries(key).map(({ parentId }) => parentId)).toEqual([null, "ask", "plan"]);
  expect((await gateway.call("transcript.page", { key })).entries[0]).toMatchObject({ id: "ask", pinned: true });
  expect(readFileSync(file, "utf8")).toBe(before);
  expect((await gateway.call("sessions.lineage", { key: KEY })).forks).toEqual([fork]);

  await gateway.call("sessions.reset", { key: KEY });
  await gateway.call("sessions.reset", { key });
  expect((await gateway.call("sessions.timeline", { key })).map(({ began }) => began)).toEqual([
    "start",
    "fork",
    "reset",
  ]);
});

test.each([
  ["inherits a parent that fits", 5000, 200_000, true],
  ["starts alone above 100,000 tokens", 100_001, 200_000, false],
  ["starts alone above its window", 40_000, 32_000, false],
])("a thread %s", async (_name, tokens, window, inherits) => {
  const { home, server, say, row } = await openChat({ server: { window } });
  const parent = "agent:main:slack:channel:c1";
  home.addSession(parent, [
    user(`Summarised away. ${filler(50)}`),
    withId("kept", user("The budget is 900.")),
    { type: "compaction", summary: "They spoke of Lisbon.", firstKeptEntryId: "kept" },
    assistant("Noted.", usage(tokens)),
  ]);
  const origin = { channel: "slack", group: "C1", groupKind: "channel", thread: "9" } as const;
  const { status, key } = await say("And hotels?", { key: undefined, origin });
  expect([status, key]).toEqual(["replied", `${parent}:thread:9`]);
  expect(/Lisbon.*budget is 900/s.test(server.requests[0]?.text ?? "")).toBe(inherits);
  expect(row(key)).toMatchObject({ parentSessionKey: parent, channel: "slack", chatType: "room" });
});
