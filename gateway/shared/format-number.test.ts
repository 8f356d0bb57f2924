import { expect, test } from "vitest";
import { formatCount, formatNumber } from "./format-number.ts";

test("a number is rounded and grouped, and nothing reads as minus zero", () => {
  expect([999.4, 999.5, -1234, 1_234_567, -0.2].map(formatNumber)).toEqual([
    "999",
    "1,000",
    "-1,234",
    "1,234,567",
    "0",
  ]);
});

test("a noun follows its count", () => {
  expect([0, 1, 2048].map((count) => formatCount(count, "entry", "entries"))).toEqual([
    "0 entries",
    "1 entry",
    "2,048 entries",
  ]);
  expect(formatCount(2, "rule")).toBe("2 rules");
});
