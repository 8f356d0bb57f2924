import { expect, test } from "vitest";
import type { EntryView } from "../../gateway/contract/transcript.ts";
import { listEntries, toRows } from "./rows.ts";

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
  rows(...entries).map((row) =>
    listEntries(row)
      .map(({ id }) => id)
      .join("+"),
  );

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

const note = (id: string, rest = {}) => ({ id, kind: "note", hidden: true, blocks: [], ...rest });

test("hidden notes in a row are folded together, unless something sets one apart", () => {
  const apart = [
    note("d", { pinned: true }),
    note("e"),
    note("f", { state: "summarised" }),
    note("g", { hidden: false }),
  ];
  expect(shape(user("a"), note("b"), note("c"), ...apart)).toEqual(["a", "b+c", "d", "e", "f", "g"]);
});

test("a reminder beside a tool's result does not name the agent again, but one after its answer does", () => {
  const turn = rows(call("a", "1"), result("b", "1"), note("c"), call("d"), note("e"), call("f"));
  expect(turn.filter(({ opensTurn }) => opensTurn).map(({ entry }) => entry.id)).toEqual(["a", "f"]);
});
