import { CONTEXT_CATEGORIES, type ContextCategory, type ContextGauge } from "../../contract/context.ts";
import { textOf } from "../../conversation/message.ts";
import { ADDED_ID, isAddition } from "../../protect/additions.ts";
import { sumOf } from "../../shared/units.ts";
import { previewOfMessage } from "../transcript/view.ts";
import { type MeasuredContext, type SizedMessage, sentTokens } from "./meter.ts";

const LARGEST_COUNT = 8;

const CATEGORY_OF_ROLE = new Map<string, ContextCategory>([
  ["compactionSummary", "summary"],
  ["branchSummary", "summary"],
  ["user", "user"],
  ["assistant", "assistant"],
  ["toolResult", "tools"],
  ["bashExecution", "tools"],
]);

/**
 * What fills a context, adding up to its total. What a provider reported beyond our estimates counts as "other";
 * a little less comes off the system prompt, so that messages keep their sizes, and beyond that all parts shrink alike.
 */
export function measureComposition(context: MeasuredContext): Pick<ContextGauge, "categories" | "largest"> {
  const sent = context.messages.filter(({ omitted }) => !omitted);
  const beyondMessages = context.tokens - sentTokens(sent);
  const system = Math.min(context.fixedTokens, Math.max(beyondMessages, context.fixedTokens * 0.9));
  const estimated = system + sentTokens(sent);
  const shrink = Math.min(1, context.tokens / (estimated || 1));
  const categories = Object.fromEntries(CONTEXT_CATEGORIES.map((name) => [name, 0])) as ContextGauge["categories"];
  categories.system = system;
  categories.other = Math.max(0, context.tokens - estimated);
  for (const message of sent) {
    for (const [category, share] of splitByCategory(message)) categories[category] += message.tokens * share;
  }
  for (const category of CONTEXT_CATEGORIES) categories[category] = Math.round(categories[category] * shrink);
  const fullest = CONTEXT_CATEGORIES.reduce((most, name) => (categories[name] > categories[most] ? name : most));
  categories[fullest] += context.tokens - sumOf(Object.values(categories));
  const largest = sent
    .filter(({ entryId }) => entryId !== ADDED_ID)
    .sort((a, b) => b.tokens - a.tokens)
    .slice(0, LARGEST_COUNT);
  return {
    categories,
    largest: largest.map((message) => ({
      entryId: message.entryId,
      category: splitByCategory(message).toSorted((a, b) => b[1] - a[1])[0]?.[0] ?? "other",
      tokens: message.tokens,
      preview: previewOfMessage(message),
    })),
  };
}

function categorise(message: SizedMessage): ContextCategory {
  return isAddition(message) ? "summary" : (CATEGORY_OF_ROLE.get(message.role) ?? "other");
}

/** A reply is split by length among its prose, its thinking and its tool calls. */
export function splitByCategory(message: SizedMessage): [ContextCategory, number][] {
  if (message.role !== "assistant") return [[categorise(message), 1]];
  const lengthOf = (type: string): number =>
    textOf({ ...message, blocks: message.blocks.filter((block) => block.type === type) }).length;
  const [prose, thinking, calls] = [lengthOf("text") + 1, lengthOf("thinking"), lengthOf("toolCall")];
  const total = prose + thinking + calls;
  return [
    ["assistant", prose / total],
    ["thinking", thinking / total],
    ["tools", calls / total],
  ];
}
