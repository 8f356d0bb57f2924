import type { CompactionDraft } from "../../gateway/contract/compaction.ts";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { useDraftId } from "../data/home.ts";
import { saveDrafts, useDrafts } from "../state/drafts.ts";

/** What the user has chosen and written in one preview. */
export interface PreviewWork {
  firstKeptEntryId?: string | null;
  summaryTokens?: number;
  focus?: string;
  offline?: boolean;
  /** `summary` is the text in the editor, `measured` the one that the sizes and losses are for, and `original` the first. */
  draft?: CompactionDraft & { measured: string; original: string };
  showsDraft?: boolean;
}

/** A change that returns undefined discards the work. */
export type UpdateWork = (change: (work: PreviewWork) => PreviewWork | undefined) => void;

const NO_WORK: PreviewWork = {};

/** A draft was paid for and perhaps edited, so it outlives the pane, a reload and a restart. */
export function usePreviewWork({ key, sessionId, compactionCount }: SessionSummary): [PreviewWork, UpdateWork] {
  const id = useDraftId(`compaction ${key} ${sessionId} ${compactionCount}`);
  const read = (drafts: Record<string, unknown>): PreviewWork => (drafts[id] as PreviewWork | undefined) ?? NO_WORK;
  const update: UpdateWork = (change) => {
    const work = read(useDrafts.getState());
    const changed = change(work);
    if (changed !== work) void saveDrafts({ [id]: changed && { ...work, ...changed } });
  };
  return [useDrafts(read), update];
}
