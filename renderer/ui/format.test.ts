import { expect, test } from "vitest";
import { baseName, formatAge, formatBytes, formatPercent, formatTokens } from "./format.ts";

test.each([
  [0, "0"],
  [999, "999"],
  [1000, "1k"],
  [1249, "1.2k"],
  [9960, "10k"],
  [142_400, "142k"],
  [999_600, "1M"],
  [1_048_576, "1.05M"],
])("%d tokens read as %s", (tokens, text) => {
  expect(formatTokens(tokens)).toBe(text);
});

test("an estimate is marked, and what is unknown or tiny never reads as zero", () => {
  expect(formatTokens(1200, "estimated")).toBe("~1.2k");
  expect(formatTokens(undefined, "estimated")).toBe("–");
  expect(formatPercent(0.001)).toBe("<1%");
});

test("sizes, ages and folder names", () => {
  expect([0, 1536, 1011 * 1024, 50 * 2 ** 20].map(formatBytes)).toEqual(["0 B", "1.5 KB", "1 MB", "50 MB"]);
  expect([-5, 5, 180, 2880].map((minutes) => formatAge(0, minutes * 60_000))).toEqual(["now", "5m", "3h", "2d"]);
  expect(["/a/b/", "C:\\a\\b", "/"].map(baseName)).toEqual(["b", "b", "/"]);
});
