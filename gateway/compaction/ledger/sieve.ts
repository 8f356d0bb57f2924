import { isChangingTool } from "../../conversation/changed-files.ts";
import type { TreeNode } from "../../transcript/tree.ts";

/** Within a JSON string a quote is escaped, so only real fields match. */
const NAMES = /"name"\s*:\s*"([^"]*)"/g;
const CALL_IDS = /"(?:id|toolCallId)"\s*:\s*"([^"]*)"/g;

/**
 * Whether a line of distant history may hold a fact, judged without parsing it. Most of a transcript is the agent's
 * replies and the tools' results, and of those only the changes to files count. In doubt, it may.
 */
export function mayHoldFacts(node: TreeNode, line: string, awaited: ReadonlyMap<string, unknown>): boolean {
  if (node.type !== "message" || (node.detail !== "assistant" && node.detail !== "toolResult")) return true;
  if (node.detail === "assistant" && hasField(line, NAMES, isChangingTool)) return true;
  return awaited.size > 0 && (awaited.has("") || hasField(line, CALL_IDS, (id) => awaited.has(id)));
}

function hasField(line: string, fields: RegExp, matters: (value: string) => boolean): boolean {
  for (const [, value = ""] of line.matchAll(fields)) if (value.includes("\\") || matters(value)) return true;
  return false;
}
