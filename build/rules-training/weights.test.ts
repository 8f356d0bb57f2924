import { expect, test } from "vitest";
import { COMMON_WORDS, WEIGHTS } from "../../gateway/ledger/rules/weights.ts";
import { readExamples } from "./examples.ts";
import { encodeWeights, findCommonWords } from "./fit.ts";

test("the weights that ship are those that today's sentences, cues and features give", () => {
  const examples = readExamples();
  expect([...findCommonWords(examples)].join(" ") === COMMON_WORDS, "run build/rules-training/train.ts").toBe(true);
  expect(encodeWeights(examples) === WEIGHTS, "run build/rules-training/train.ts").toBe(true);
});
