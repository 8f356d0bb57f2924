import fc from "fast-check";
import { expect, test } from "vitest";
import { findTypedPart } from "./message.ts";

test("the typed part is told apart unless only spaces differ", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b", " ", "\n", "\u00a0"), maxLength: 6 });
  fc.assert(
    fc.property(text, text, (typed, whole) => {
      const part = findTypedPart({
        role: "user",
        entryId: "a",
        blocks: [{ type: "text", text: whole }],
        speech: { origin: "owner", text: typed, attachments: [] },
      });
      const isSame = typed.replace(/\s/g, "") === whole.replace(/\s/g, "");
      expect(part?.text).toBe(isSame ? undefined : typed);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
