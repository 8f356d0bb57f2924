import fc from "fast-check";
import { expect, test } from "vitest";
import { deliverableText, ReplyFilter } from "./reply-filter.ts";

function stream(pieces) {
  const filter = new ReplyFilter();
  return [...pieces.map((piece) => filter.push(piece)), filter.end()];
}

test.each([[["NO", "_RE", "PLY"]], [[" no", "_re", "ply\n"]], [["No_Reply", ": nothing new"]]])(
  "%j shows nothing",
  (pieces) => {
    expect(stream(pieces).join("")).toBe("");
  },
);

test("text is held only while it could be the token", () => {
  expect(stream(["NO", " problem", " at all"])).toEqual(["", "NO problem", " at all", ""]);
});

test.each([
  ["No", "No"],
  ["I said no", "I said no"],
  ["NO_REPLYING is not a word", "NO_REPLYING is not a word"],
  ["Saved. NO_REPLY", "Saved."],
  ["NO_REPLY.", ""],
  ["NO_REPLY。没有新消息", ""],
  ["no_reply@example.com sent it", "no_reply@example.com sent it"],
  ["no_reply.txt is empty", "no_reply.txt is empty"],
  ["NO_REPLY=1 turns it off", "NO_REPLY=1 turns it off"],
  ["no_reply-bot wrote", "no_reply-bot wrote"],
  ["The mailbox is called no_reply", "The mailbox is called no_reply"],
  ["Saved.\n\nNO_REPLY\n", "Saved."],
  ["The token NO_REPLY means silence.", "The token NO_REPLY means silence."],
  ["Answer with `NO_REPLY`", "Answer with `NO_REPLY`"],
])("%j is delivered as %j", (text, delivered) => {
  expect(deliverableText(text)).toBe(delivered);
});

test("how a reply is split makes no difference", () => {
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom("NO", "_REPLY", "NO_REPLY", "no", " ", "\n", "x", ".", "@", "。")),
      (pieces) => {
        expect(stream(pieces).join("")).toBe(deliverableText(pieces.join("")));
      },
    ),
    { seed: 3, numRuns: 2000 },
  );
});
