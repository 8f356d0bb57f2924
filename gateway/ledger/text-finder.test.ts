import fc from "fast-check";
import { expect, test } from "vitest";
import { TextFinder } from "./text-finder.ts";

test("the finder agrees with a plain search", () => {
  const text = (maxLength) => fc.string({ unit: fc.constantFrom("a", "b", "潮", "a".repeat(120)), maxLength });
  fc.assert(
    fc.property(fc.array(text(5), { maxLength: 60, size: "max" }), fc.array(text(12)), (texts, wholes) => {
      const finder = new TextFinder(texts);
      for (const whole of wholes) {
        expect(finder.foundIn(whole)).toEqual(new Set(texts.filter((part) => whole.includes(part))));
      }
    }),
    { seed: 1 },
  );
});

test("long repetitive texts are found in a longer one, or not, without a hang", () => {
  const log = "The same line again. ".repeat(5000);
  const texts = [log, `${log.slice(0, 42_000)}But once not. ${log}`];
  expect([...new TextFinder(texts).foundIn(log.repeat(60))]).toEqual([log]);
});
