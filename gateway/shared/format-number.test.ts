import { expect, test } from "vitest";
import { formatNumber } from "./format-number.ts";

test.each([0, 7, 999, 1000, -1234, 50_000, 1_234_567])("%d is grouped as the locale would", (value) => {
  expect(formatNumber(value)).toBe(value.toLocaleString("en-US"));
});
