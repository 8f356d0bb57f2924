import { lines, seededDice } from "../records.ts";
import { MEDIUM_MODEL, type Story } from "../story.ts";

const PARSER = `import { readFile } from "node:fs/promises";
import type { Product } from "../catalogue/product.ts";

export async function importProducts(path: string): Promise<Product[]> {
  const text = await readFile(path, "utf8");
  const [header, ...rows] = text.split("\\n").map((line) => line.split(","));
  return rows
    .filter((row) => row.length === header.length)
    .map(([sku, name, price, stock]) => ({ sku, name, cents: Number(price) * 100, stock: Number(stock) }));
}`;

const PRODUCTS = [
  "Enamel mug",
  "Linen apron",
  "Oak tray",
  "Wool throw",
  "Glass carafe",
  "Tea towel",
  "Candle",
  "Notebook",
];
const FINISHES = ["sage", "ochre", "slate", "natural", "navy", "chalk", "rust"];

/** Every twentieth name holds a comma, which is the story's bug. */
function priceList(): string {
  const dice = seededDice(5);
  const rows = lines(1200, (index) => {
    const [product, finish] = [dice.pick(PRODUCTS), dice.pick(FINISHES)];
    const name = index % 20 === 3 ? `"${product}, ${finish}"` : `${product} (${finish})`;
    return `HW-${2000 + index},${name},${dice.between(4, 89)}.${dice.pick(["00", "50", "95", "99"])},${dice.between(0, 240)}`;
  });
  return `sku,name,price,stock\n${rows}`;
}

export const csvImport: Story = {
  key: "agent:work:main",
  model: MEDIUM_MODEL,
  minutesAgo: 190,
  row: { label: "Price list import drops rows" },
  tell(chat) {
    chat.user(
      "The supplier's price list has 1,200 products but only 1,140 end up in the catalogue, and there is no error. Keep the signature of importProducts as it is; the admin app calls it.",
    );
    chat.tool("read", { path: "src/import/products.ts" }, PARSER);
    chat.tool("read", { path: "fixtures/price-list.csv" }, priceList(), {
      text: "That `filter` throws away any row with the wrong number of fields. Let me see which rows those are.",
    });
    const diagnosis = chat.reply(
      "Sixty names contain a comma, starting with `HW-2003`. They are quoted correctly, but the importer splits on every comma, counts five fields, and drops the row without a word.",
    );

    chat.user("Can you patch it with a regex?");
    chat.edit("src/import/products.ts", 'line.split(",")', 'line.split(/,(?=(?:[^"]*"[^"]*")*[^"]*$)/)');
    chat.tool(
      "exec",
      { command: "npm test -- import" },
      "✓ reads all 1,200 products\n✗ keeps a line break inside a quoted name\n\n1 failed, 1 passed",
      { isError: true },
    );
    chat.reply(
      "It recovers the sixty rows, but a quoted name can also span lines, and no split by line can handle that.",
    );
    chat.branchFrom(
      diagnosis,
      "A regular expression recovered the missing rows but failed on line breaks inside quotes. The change was reverted.",
    );

    chat.user("Use csv-parse, we already depend on it. A bad row must be an error, never skipped.");
    chat.edit(
      "src/import/products.ts",
      '  const [header, ...rows] = text.split("\\n").map((line) => line.split(","));\n  return rows\n    .filter((row) => row.length === header.length)',
      "  const rows: string[][] = parse(text, { bom: true, from: 2, skip_empty_lines: true });\n  return rows",
    );
    chat.tool(
      "exec",
      { command: "npm test -- import" },
      "✓ reads all 1,200 products\n✓ keeps a line break inside a quoted name\n✗ stores prices as whole cents\n    expected 1999, received 1998.9999999999998\n\n1 failed, 2 passed",
      { isError: true },
    );
    chat.edit("src/import/products.ts", "cents: Number(price) * 100", "cents: Math.round(Number(price) * 100)", {
      text: "All the rows are back. The tests also caught an older bug: 19.99 × 100 isn't a whole number in floating point.",
    });
    chat.tool("exec", { command: "npm test" }, "Test files  31 passed\n     Tests  214 passed\n  Duration  6.8s");
    chat.reply(
      "All 1,200 products import now. A row with the wrong number of fields stops the import and names its line, and prices are rounded to whole cents.",
    );
    chat.user("Add a line to the changelog for 4.12.1, but don't tag the release yet.");
    chat.edit(
      "CHANGELOG.md",
      "## Unreleased",
      "## 4.12.1\n- Products whose names contain a comma are no longer left out of an import.\n- Imported prices are rounded to whole cents.",
    );
    chat.reply(
      "Added, and not tagged. Prices that were imported earlier may be a cent short if the database truncated them; shall I check?",
    );
  },
};
