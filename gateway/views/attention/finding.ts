import type { AttentionItem } from "../../contract/attention.ts";

export interface AttentionFinding extends AttentionItem {
  /** What makes it so, such as each lost rule. Dismissing hides these, and a new one shows the item again. */
  causes: string[];
}
