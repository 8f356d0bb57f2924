import type { ContextCategory } from "../../gateway/contract/context.ts";

/** In the order in which they are stacked. */
export const CATEGORIES: Record<ContextCategory, { title: string; fill: string }> = {
  system: { title: "System prompt", fill: "bg-chart-system" },
  summary: { title: "Summary", fill: "bg-chart-summary" },
  user: { title: "User", fill: "bg-chart-user" },
  assistant: { title: "Agent", fill: "bg-chart-assistant" },
  thinking: { title: "Thinking", fill: "bg-chart-thinking" },
  tools: { title: "Tool use", fill: "bg-chart-tools" },
  other: { title: "Other", fill: "bg-chart-other" },
};

export function presentCategories(tokens: Record<ContextCategory, number>): ContextCategory[] {
  return (Object.keys(CATEGORIES) as ContextCategory[]).filter((category) => tokens[category] > 0);
}
