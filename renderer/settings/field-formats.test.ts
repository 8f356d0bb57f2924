import { expect, test } from "vitest";
import { FIELD_FORMATS } from "./field-formats.ts";

test("numbers are read as people type them, and other text is left for the gateway to refuse", () => {
  const typed = ["20000", "20,000", "1 000 000", "16.1k", "0.3", ".5", "0,3", "-1", "many"];
  expect(typed.map(FIELD_FORMATS.number.read)).toEqual([
    20_000,
    20_000,
    1_000_000,
    16_100,
    0.3,
    0.5,
    "0,3",
    "-1",
    "many",
  ]);
});

test("durations and sizes are shown without rounding", () => {
  expect([300_000, 90_000, 86_400_000, 1500, 0].map(FIELD_FORMATS.duration.show)).toEqual([
    "5m",
    "90s",
    "1d",
    "1500ms",
    "0",
  ]);
  expect([20 * 1024 ** 2, 1536 * 1024, 1000].map(FIELD_FORMATS.size.show)).toEqual(["20mb", "1536kb", "1000b"]);
  expect(FIELD_FORMATS.retention.read(FIELD_FORMATS.retention.show(false))).toBe(false);
});

test("a list has one item a line", () => {
  expect(FIELD_FORMATS.list.read(" Rules, and more \r\n\r\nStart")).toEqual(["Rules, and more", "Start"]);
});
