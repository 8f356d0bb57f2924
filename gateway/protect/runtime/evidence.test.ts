import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { createShell } from "../../testing/shell.ts";
import { RUNS, readRuns, recordRun } from "./evidence.ts";
import { locateSessionFile } from "./files.ts";

const KEY = "pi:a";
const START = 1_800_000_000_000;

function setUp() {
  const { folder } = createShell();
  return {
    record: (after, occasion, text) =>
      recordRun(folder, { time: START + after, key: KEY, occasion, text, rules: [], leftOut: 0 }),
    list: () => readRuns(folder, KEY).map(({ time, occasion }) => `${occasion} ${time - START}`),
    measure: () => statSync(locateSessionFile(folder, KEY, RUNS)).size,
  };
}

test("turns that change nothing take no more room, and only the last is listed", () => {
  const { record, list, measure } = setUp();
  record(0, "compaction", "Trains only.");
  record(1, "turn", "Trains only.");
  const size = measure();
  for (let turn = 2; turn <= 50; turn++) record(turn, "turn", "Trains only.");
  expect(measure()).toBe(size);
  record(51, "turn", "Planes only.");
  record(52, "edit", "Planes only.");
  record(53, "edit", "Planes only.");
  expect(list()).toEqual(["compaction 0", "turn 50", "turn 51", "edit 52", "edit 53"]);
});

test("the file stops growing, and the latest runs stay", () => {
  const { record, list, measure } = setUp();
  for (let edit = 0; edit < 200; edit++) record(edit, "edit", "é".repeat(25_000));
  expect(measure()).toBeLessThan(2.2e6);
  expect(list()).toEqual(Array.from({ length: 20 }, (_, at) => `edit ${180 + at}`));
});
