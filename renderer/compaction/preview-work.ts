import { create } from "zustand";
import type { CompactionDraft } from "../../gateway/contract/compaction.ts";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";

/** What the user has chosen and written in one preview. */
export interface PreviewWork {
  firstKeptEntryId?: string | null;
  summaryTokens?: number;
  focus?: string;
  localDigest?: boolean;
  /** `summary` is the text in the editor; `measured` is the text that the sizes and losses are for. */
  draft?: CompactionDraft & { measured: string };
  showsDraft?: boolean;
}

export type UpdateWork = (change: (work: PreviewWork) => PreviewWork) => void;

const NO_WORK: PreviewWork = {};
const useWorks = create<Record<string, PreviewWork>>(() => ({}));

/** A draft was paid for and perhaps edited, so it outlives the pane until the session is next compacted. */
export function usePreviewWork({ key, sessionId, compactionCount }: SessionSummary): [PreviewWork, UpdateWork] {
  const id = `${key} ${sessionId} ${compactionCount}`;
  return [
    useWorks((works) => works[id] ?? NO_WORK),
    (change) => useWorks.setState(({ [id]: work = NO_WORK }) => ({ [id]: { ...work, ...change(work) } })),
  ];
}
