import { useQuery } from "@tanstack/react-query";
import type { HistoryItem } from "../../gateway/contract/compaction.ts";
import type { EntryView } from "../../gateway/contract/transcript.ts";
import { useGateway } from "../data/connection.ts";
import { useGatewayQuery } from "../data/queries.ts";

/** The compaction that took an entry out of the context. The next one after it may have kept it in its tail. */
export function useSummarisingCompaction(key: string, transcriptId: string, entry: EntryView): HistoryItem | undefined {
  const gateway = useGateway();
  const history = useGatewayQuery("compaction.history", { key }).data ?? [];
  const later = history.filter(({ kind, time = Infinity }) => kind === "compaction" && time >= (entry.time ?? 0));

  async function find(): Promise<HistoryItem | null> {
    for (const item of later.toReversed()) {
      const query = { key, transcriptId, leafId: item.entryId, at: item.entryId, around: entry.id, limit: 1 };
      // It fails for a compaction that this transcript does not hold.
      const page = await gateway.call("transcript.page", query).catch(() => undefined);
      if (page?.leafId === item.entryId && page.entries[0]?.state === "summarised") return item;
    }
    return null;
  }

  return useQuery({ queryKey: ["summarised by", key, transcriptId, entry.id, later], queryFn: find }).data ?? undefined;
}
