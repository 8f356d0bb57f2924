import type { CompactionTrigger } from "../contract/compaction.ts";
import { asArray, asNumber, asRecord, asString, isRecord, textIn } from "../json.ts";
import type { Calibration } from "../tokens/calibration.ts";
import type { Entry } from "../transcript/entry.ts";
import { type LedgerItem, readItems } from "./ledger/item.ts";

/** What we store under `details.tidemark` in a compaction entry. */
export interface OurDetails {
  ledger: LedgerItem[];
  /** Ids of facts that the user retired, so that they stay out. */
  retired: string[];
  trigger?: CompactionTrigger;
  /** Null: made without a model. */
  model: string | null;
  focus?: string;
  durationMs?: number;
  cost?: number;
  tokensAfter?: number;
  /** Where the conversation stood, if this compaction moved it to a successor transcript. */
  predecessor?: { sessionId: string; leafId: string };
  /** What the gauge knew, as no usage may be left in the context to learn it from again. */
  calibration?: Calibration;
  fixedTokens?: number;
  measuredModel?: string;
}

/** Undefined for another program's compaction. */
export function ourDetails(compaction: Entry | undefined): OurDetails | undefined {
  const stored = asRecord(compaction?.details).tidemark;
  if (!isRecord(stored)) return undefined;
  const { sessionId, leafId } = asRecord(stored.predecessor);
  return {
    ledger: readItems(stored.ledger),
    retired: asArray(stored.retired).map(textIn),
    trigger: asString(stored.trigger) as CompactionTrigger | undefined,
    model: asString(stored.model) ?? null,
    focus: asString(stored.focus),
    durationMs: asNumber(stored.durationMs),
    cost: asNumber(stored.cost),
    tokensAfter: asNumber(stored.tokensAfter),
    predecessor: typeof sessionId === "string" && typeof leafId === "string" ? { sessionId, leafId } : undefined,
  };
}
