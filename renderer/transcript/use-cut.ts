import { useEffect } from "react";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { scrollToEntry, useView } from "../state/view.ts";
import { holdsEntry, type TranscriptRow } from "./rows.ts";

/** How many of the rows the previewed compaction would summarise. Moving the cut scrolls to it. */
export function useCut(
  address: TranscriptAddress,
  rows: TranscriptRow[],
): { cutId?: string | null; rowsBeforeCut: number } {
  const cutId = useView((view) => view.preview?.firstKeptEntryId);
  const index = cutId ? rows.findIndex((row) => holdsEntry(row, cutId)) : -1;
  const distant = useGatewayQuery("transcript.entry", cutId && index < 0 ? { ...address, entryId: cutId } : undefined);

  useEffect(() => {
    if (cutId !== undefined) scrollToEntry(cutId ?? undefined);
  }, [cutId]);

  if (index >= 0) return { cutId, rowsBeforeCut: index };
  const comesLater = cutId === null || (distant.data?.entry.time ?? 0) > (rows[0]?.entry.time ?? Infinity);
  return { cutId, rowsBeforeCut: comesLater ? rows.length : 0 };
}
