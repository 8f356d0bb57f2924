import type { SampleConversation, SampleModel } from "../conversation.ts";
import { lines, seededDice } from "../records.ts";
import { LARGE_MODEL, type Story } from "../story.ts";

const FILE = "src/search/rank.ts";
const HOUR = 60;
const FIELDS = ["title", "brand", "colour", "material", "category", "size", "season", "range"];
const GOODS = ["jacket", "boots", "tent", "stove", "rucksack", "socks", "lantern", "flask"];
const SECOND_MODEL: SampleModel = { ...LARGE_MODEL, model: "claude-sonnet-4-6" };

/** What was asked, the weight that it moved, what came of it, the rounds that it took, and the hours until the next. */
const DAYS: [request: string, weight: string, outcome: string, rounds: number, hours: number][] = [
  [
    "Searching for “red jacket” shows red socks first. Why?",
    "colour",
    "Colour counted as much as the title. Jackets now come first.",
    2,
    23,
  ],
  [
    "“Tent” brings up tent pegs before any tent.",
    "category",
    "A match on the category now outweighs one in a longer title.",
    1,
    25,
  ],
  ["Sold-out items are all over the first page.", "stock", "They now sink below anything that is in stock.", 3, 71],
  ["Can it cope with typos, like “rucksak”?", "typo", "One wrong letter is forgiven, at a small cost in rank.", 2, 24],
  [
    "Brand searches got worse with that change.",
    "brand",
    "Brands were being corrected as typos. An exact brand now wins.",
    1,
    24,
  ],
  [
    "Last winter's range still beats the new one.",
    "season",
    "Old sales were counting for ever. They now fade over a season.",
    3,
    47,
  ],
  [
    "What happens with a size in the query, as in “boots 42”?",
    "size",
    "The size now filters the results, and no longer ranks them.",
    2,
    49,
  ],
  [
    "Run the whole set again. Are we better than when we began?",
    "title",
    "Yes: the wanted product is in the top three for 91% of the queries.",
    1,
    22,
  ],
];

function source(version: number): string {
  const dice = seededDice(5);
  const scorers = lines(90, (index) => {
    const field = FIELDS[index % FIELDS.length];
    return `export function score${index}(query: Query, product: Product): number {\n  const hits = match(query.terms, product.${field});\n  return hits * WEIGHTS.${field} * ${dice.between(5, 95) / 100};\n}\n`;
  });
  return `// Ranking, revision ${version}\nimport { WEIGHTS } from "./weights.ts";\n\n${scorers}`;
}

function evaluation(version: number): string {
  const dice = seededDice(version + 11);
  return lines(110, () => {
    const query = `${dice.pick(["red", "light", "winter", "small", "wool"])} ${dice.pick(GOODS)}`;
    return `${query}: wanted product at ${dice.between(1, Math.max(3, 14 - version))}, ${dice.between(8, 40)} ms`;
  });
}

function tune(chat: SampleConversation, weight: string, version: number): void {
  chat.tool("read", { path: FILE }, source(version));
  chat.edit(FILE, `WEIGHTS.${weight} * 1.${version}`, `WEIGHTS.${weight} * 1.${version + 1}`);
  chat.tool("exec", { command: "npm run evaluate" }, evaluation(version));
}

/** Two weeks in one session: one file read over and over, a cold cache each morning, and a last turn that failed. */
export const ranking: Story = {
  key: "agent:work:search-ranking",
  model: LARGE_MODEL,
  minutesAgo: 260,
  row: { label: "Search ranking" },
  tell(chat) {
    let version = 0;
    for (const [request, weight, outcome, rounds, hours] of DAYS) {
      chat.user(request);
      for (let round = 0; round < rounds; round++) tune(chat, weight, version++);
      chat.reply(outcome);
      if (weight === "season") askAnotherModel(chat);
      chat.pause(hours * HOUR);
    }
    chat.user("Good. Write it up for the release notes.");
    chat.fail("529 Overloaded. The provider is busy; try again in a moment.");
  },
};

function askAnotherModel(chat: SampleConversation): void {
  chat.switchModel(SECOND_MODEL);
  chat.user("Second opinion, please: is fading the right idea?");
  chat.reply("It is. Give new products a small head start too, or they have no sales to be ranked by.");
  chat.switchModel(LARGE_MODEL);
}
