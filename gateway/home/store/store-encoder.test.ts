import fc from "fast-check";
import { expect, test } from "vitest";
import { StoreEncoder } from "./store-encoder.ts";

const edit = fc.record({
  kind: fc.constantFrom("change", "delete", "add", "rename"),
  at: fc.nat(),
  count: fc.nat(300),
});

test("after any edits the pieces are few, and are what JSON.stringify gives", () => {
  fc.assert(
    fc.property(fc.nat(900), fc.array(edit, { maxLength: 8 }), fc.boolean(), (size, edits, hasOthers) => {
      let made = 0;
      const make = (count) => Array.from({ length: count }, () => [`k${made++}`, { sessionId: `é${made}` }]);
      const rows: any[] = make(size);
      const others = new Map(hasOthers ? [["note", [1]]] : []);
      const encoder = new StoreEncoder();
      for (const { kind, at, count } of [{ kind: "add", at: 0, count: 0 }, ...edits]) {
        const index = at % Math.max(1, rows.length);
        if (kind === "delete") rows.splice(index, count);
        else if (kind === "add" || rows.length === 0) rows.push(...make(count));
        else if (kind === "change") rows[index] = [rows[index][0], { ...rows[index][1], count }];
        else rows[index] = [`k${made++}`, rows[index][1]];
        const pieces = encoder.encode(rows, others);
        const expected = JSON.stringify(Object.fromEntries([...rows, ...others]), null, 2);
        expect(Buffer.concat(pieces).toString()).toBe(`${expected}\n`);
        expect(pieces.length).toBeLessThan(6 + rows.length / 8);
      }
    }),
    { seed: 1, numRuns: 60 },
  );
});
