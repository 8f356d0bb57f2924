import { appendFileSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { valueToItem } from "../../../gateway/ledger/item.ts";
import { encodeChoices, locateScopeFile } from "../../../gateway/ledger/rule-store.ts";

/** Less than a person needs to read a reply, or to go from Tidemark's window to the agent, and write a message. */
export const PAUSE_MS = 1500;

/** Stores what the window stores for Keep or Retire. */
export function chooseEverywhere(config: string, action: "keep" | "retire", rule: string): void {
  const item = valueToItem("rule", rule);
  const scope = locateScopeFile(config, "everywhere", "");
  mkdirSync(dirname(scope), { recursive: true });
  appendFileSync(scope, encodeChoices([{ id: item.id, action, item, time: Date.now() }]));
}
