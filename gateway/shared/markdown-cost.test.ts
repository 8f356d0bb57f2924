import { expect, test } from "vitest";
import { isCheapToParse } from "./markdown-cost.ts";

test("a long, richly marked answer is parsed", () => {
  expect(
    isCheapToParse("## Step\n\n- **Bold** and [a link](https://example.com) to `snake_case`\n\n".repeat(150)),
  ).toBe(true);
});

test.each([
  ["brackets", "[".repeat(5000)],
  ["emphasis", "*a ".repeat(5000)],
  ["nested quotes", `${"> ".repeat(500)}a`],
  ["nested lists", `${"- ".repeat(500)}a`],
  ["sheer length", "word ".repeat(10_000)],
  ["a wide table of short rows", `${"|a".repeat(300)}\n${"|-".repeat(300)}\n${"a\n".repeat(300)}`],
  ["thousands of items", "- a\n".repeat(5000)],
])("text that would stall the parser is not: %s", (_name, text) => {
  expect(isCheapToParse(text)).toBe(false);
});
