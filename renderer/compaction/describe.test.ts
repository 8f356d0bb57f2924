import { expect, test } from "vitest";
import { describeLack } from "./describe.ts";

test.each([
  [3, 0, "The model lacks all 3 rules."],
  [3, 1, "The model lacks 2 of 3 rules. 1 more is only reworded."],
  [1, 1, "The model has 1 of 3 rules only reworded."],
])("a reworded rule is not counted as lacking: %i absent, %i reworded", (absent, reworded, said) => {
  expect(describeLack(absent, reworded, 3)).toBe(said);
});
