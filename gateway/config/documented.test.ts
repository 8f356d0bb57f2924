import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { z } from "zod";
import { configSchema } from "./schema.ts";

function keysIn(schema: unknown): string[] {
  if (typeof schema !== "object" || schema === null) return [];
  const { properties = {} } = schema as { properties?: object };
  return [...Object.keys(properties), ...Object.values(schema).flatMap(keysIn)];
}

test("the manual names every key that is honoured", () => {
  const manual = readFileSync(new URL("../../docs/configuration.md", import.meta.url), "utf8");
  const named = new Set(manual.match(/`[^`\n]+`/g)?.flatMap((code) => code.split(/\W/)));
  const keys = keysIn(z.toJSONSchema(configSchema, { io: "input", unrepresentable: "any" }));
  expect(keys).toContain("softThresholdTokens");
  expect(keys.filter((key) => !named.has(key))).toEqual([]);
});
