import type {
  CompactionOptions,
  CompactionResult,
  CompactionTrigger,
  EarlierDraft,
} from "../../contract/compaction.ts";

export interface CompactionRequest extends CompactionOptions {
  trigger: CompactionTrigger;
  signal?: AbortSignal;
  /** The window that the result must fit, where the caller knows better than the catalogue. */
  window?: number;
  /** The system prompt and tools, where the caller knows them. */
  fixedTokens?: number;
  /** The context's size as a provider just counted it. */
  observedTokens?: number;
  resume?: EarlierDraft;
}

export interface Compactor {
  /**
   * Plans, summarises and commits. The caller must hold the session's lane. A failure is recorded in the transcript
   * and thrown: `nothing-to-do`, `model` (with `offerDigest`) or `cancelled`.
   */
  compactInLane(request: CompactionRequest): Promise<CompactionResult>;
  /** Whether the user undid a compaction and has sent nothing since; the threshold must then not fire by itself. */
  wasJustUndone(key: string): Promise<boolean>;
}
