import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createShell } from "../../testing/shell.ts";
import { readStoreRow } from "./store-file.ts";

test("one row reads as it does in the whole store, whatever its neighbours hold", () => {
  const path = join(createShell().folder, "sessions.json");
  const key = fc.constantFrom("a", "ab", 'a": {\n', "潮", "\n  }");
  const row = fc.record({ sessionId: key, inner: fc.dictionary(key, fc.record({ sessionId: key })) });
  const property = fc.property(fc.dictionary(key, row), key, (store, wanted) => {
    writeFileSync(path, JSON.stringify(store, null, 2));
    expect(readStoreRow(path, wanted)).toEqual(store[wanted]);
  });
  fc.assert(property, { seed: 15 });
});

test.each([
  '{"a":{"sessionId":"s"}}',
  '{\n  "a": {\n    "sessionId": "s",\n  }\n}',
  '{\n  "a": {\n    "sessionId": "s"',
  "",
])("%j is left to the whole reading", (text) => {
  const path = join(createShell().folder, "sessions.json");
  writeFileSync(path, text);
  expect(readStoreRow(path, "a")).toBeUndefined();
});
