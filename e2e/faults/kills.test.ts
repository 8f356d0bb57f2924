// @module-tag slow
import { expect, test } from "vitest";
import { killRepeatedly } from "./kills.ts";

test("no acknowledged write is lost to a kill, and the home opens after each", { timeout: 300_000 }, async () => {
  const kinds = new Set((await killRepeatedly(6)).map(({ kind }) => kind));
  expect([...kinds].sort()).toEqual(["append", "cleanup", "compaction", "reset", "rotation", "store"]);
});
