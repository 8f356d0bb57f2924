import { expect, test } from "vitest";
import type { EntryView } from "../../gateway/contract/transcript.ts";
import { toRows } from "./rows.ts";

const user = (id: string) => ({ id, kind: "user", blocks: [] });
const call = (id: string, ...callIds: string[]) => ({
  id,
  kind: "assistant",
  blocks: callIds.map((id) => ({ type: "toolCall", id })),
});
const result = (id: string, toolCallId: string, rest = {}) => ({
  id,
  kind: "toolResult",
  blocks: [],
  toolCallId,
  ...rest,
});
const rows = (...entries: object[]) => toRows({ entries: entries as EntryView[] });
const shape = (...entries: object[]) =>
  rows(...entries).map(({ entry, results }) => [entry, ...results.values()].map(({ id }) => id).join("+"));

test("results join their calls, also where a provider reuses an id", () => {
  expect(shape(call("a", "1", "2"), result("b", "2"), result("c", "1"), call("d", "1"), result("e", "1"))).toEqual([
    "a+b+c",
    "d+e",
  ]);
});

test("no result is hidden: one without a call, a second one, and one after a gap keep a row", () => {
  const entries = [
    result("a", "0"),
    call("b", "1", "2"),
    result("c", "1"),
    result("d", "1"),
    result("e", "2", { gapBefore: true }),
  ];
  expect(shape(...entries)).toEqual(["a", "b+c", "d", "e"]);
});

test("the agent is named once a turn", () => {
  const turn = rows(user("a"), call("b", "1"), result("c", "1"), call("d"), user("e"), call("f"));
  expect(turn.filter(({ opensTurn }) => opensTurn).map(({ entry }) => entry.id)).toEqual(["b", "f"]);
});
