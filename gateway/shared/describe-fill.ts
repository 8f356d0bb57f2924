import type { FillItem, PromptPart } from "../contract/context.ts";
import { formatNumber } from "./format-number.ts";

function countTimes(verb: string, count: number): string {
  return `${verb} ${count === 1 ? "once" : `${formatNumber(count)} times`}`;
}

/** "read 27 times for ~36k, changed 3 times". */
export function describeFill({ kind, count, reads }: FillItem, formatTokens: (tokens: number) => string): string {
  if (kind !== "file") return countTimes({ command: "run", tool: "called", note: "added" }[kind], count);
  if (reads.count === 0 || reads.count === count) return countTimes(reads.count > 0 ? "read" : "changed", count);
  return `${countTimes("read", reads.count)} for ${formatTokens(reads.tokens)}, ${countTimes("changed", count - reads.count)}`;
}

export function namePromptPart({ kind, name }: PromptPart): string {
  if (kind === "section") return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
  return kind === "file" ? name : `${kind === "tool" ? "Tool" : "Skill"}: ${name}`;
}
