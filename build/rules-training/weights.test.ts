import { expect, test } from "vitest";
import { FINGERPRINT, MODEL } from "../../gateway/ledger/rules/weights.ts";
import { parseExample, readLines } from "./examples.ts";
import { takeFingerprint } from "./fit.ts";

test("the weights that ship were trained on today's sentences, cues and features", () => {
  const fingerprint = takeFingerprint(readLines(), MODEL);
  expect(fingerprint, "run build/rules-training/train.ts").toBe(FINGERPRINT);
});

test("a message's labels go to their own sentences", () => {
  expect(parseExample({ heading: "messages", text: "It rained. {rule Dogs stay outside.} Write a sign." })).toEqual([
    { text: "It rained.", label: "unlabelled" },
    { text: "Dogs stay outside.", label: "rule" },
    { text: "Write a sign.", label: "unlabelled" },
  ]);
});
