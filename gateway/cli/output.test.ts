import fc from "fast-check";
import { expect, test } from "vitest";
import { formatContextUse, formatTable } from "./format.ts";
import { stripControls } from "./output.ts";

test("no text keeps a control character, however it is split", () => {
  const piece = fc.oneof(
    fc.constantFrom("\x1b", "[2J", "]52;c;", "\x07", "\x9b", "\r", "\b"),
    fc.string({ unit: "binary" }),
  );
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      for (const text of [stripControls(pieces.join("")), pieces.map(stripControls).join("")]) {
        expect(text.replace(/[\t\n]/g, "")).not.toMatch(/\p{Cc}/u);
      }
    }),
    { seed: 3 },
  );
});

test("colour codes go whole, and real text in any script stays", () => {
  expect(stripControls("\x1b[31mred\x1b[0m\r\n\t案内 مرحبا 👩‍🔬")).toBe("red\n\t案内 مرحبا 👩‍🔬");
});

test("columns line up around wide characters, and a cell cannot add a row", () => {
  const rows = [
    ["案内", "1"],
    ["a\nb", "200"],
  ];
  expect(formatTable(rows, [1])).toBe("案内    1\na b   200");
});

test("an estimate is marked, and unknown is not zero", () => {
  expect(formatContextUse(14_200, "estimated", 200_000)).toBe("~14,200 / 200,000 (7%)");
  expect(formatContextUse(null, "reported", 200_000)).toBe("unknown");
});
