import { GatewayError } from "../../contract/errors.ts";
import type { LedgerItem } from "../../ledger/item.ts";
import type { Draft } from "../summarise/draft.ts";
import type { Job } from "./prepare.ts";

/** Throws unless committing this is safe and saves something. */
export function requireWorthwhile(job: Job, { summary, summaryTokens, ledger }: Draft): void {
  if (!summary.trim()) throw new GatewayError("invalid", "An empty summary cannot replace the history.");
  requireRoom(job, summaryTokens, ledger.items);
  const { replacedTokens } = job.plan;
  if (summaryTokens >= replacedTokens) {
    throw new GatewayError(
      "nothing-to-do",
      `Compacting would save nothing: the summary and ledger take ${summaryTokens} tokens, and what they would replace ${replacedTokens}.`,
    );
  }
}

/** Throws if the ledger alone rules a compaction out, so that nothing is spent on a narrative for it. */
export function requireLedgerWorthwhile(job: Job): void {
  const { items, size: tokens } = job.ledger;
  requireRoom(job, tokens, items);
  if (tokens >= job.plan.replacedTokens) {
    throw new GatewayError(
      "nothing-to-do",
      "Compacting would save nothing: this is nearly all your own words and what you keep, which still fit in the ledger word for word. To drop some, retire them in a preview.",
    );
  }
}

function requireRoom({ plan, knownWindow }: Job, tokens: number, ledger: readonly LedgerItem[]): void {
  if (!knownWindow || plan.fixedTokens + tokens < knownWindow) return;
  const hasKept = ledger.some(({ kept }) => kept);
  const cure = hasKept
    ? "Stop keeping some messages in the Rules tab, or use a model with a larger window."
    : "Use a model with a larger window.";
  throw new GatewayError(
    "too-large",
    `The system prompt and the ${hasKept ? "kept messages" : "summary"} would fill the window of ${knownWindow} tokens. ${cure}`,
  );
}
