import { Bookmark, FoldVertical } from "lucide-react";
import type { ReactNode } from "react";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import type { EntryView } from "../../gateway/contract/transcript.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { useKeepAction } from "../transcript/use-keep-action.ts";
import { Button } from "../ui/button.tsx";
import { formatTime } from "../ui/format.ts";
import { runAction } from "../ui/menu.tsx";
import { showCompaction } from "./open-item.ts";
import { useSummarisingCompaction } from "./use-summarising-compaction.ts";

interface SummarisedNoteProps {
  address: TranscriptAddress;
  transcriptId: string;
  entry: EntryView;
}

/** Answers "why did it forget this?" for the selected entry. */
export function SummarisedNote({ address, transcriptId, entry }: SummarisedNoteProps): ReactNode {
  const compaction = useSummarisingCompaction(address.key, transcriptId, entry);
  const keep = useKeepAction(address)(entry);
  // Another program's model has it only once protection has run there.
  const list = useGatewayQuery("rules.list", { key: address.key }).data;
  const delivers = list?.delivers === true;
  const hasIt = list?.rules.some(({ entryId, kept, inContext }) => entryId === entry.id && kept && inContext);
  const kept = hasIt ? "Kept: the model has it word for word" : "Summarised, and kept in the Rules tab";
  const when = compaction?.time ? ` · ${formatTime(compaction.time)}` : "";
  return (
    <section
      aria-label="Summarised entry"
      className="floating pointer-events-auto flex flex-wrap items-center justify-center gap-x-3 gap-y-1 py-1.5 ps-3 pe-1.5 text-sm"
    >
      <p role="status" className="flex items-center gap-2 py-0.75 pe-1.5">
        {entry.pinned ? <Bookmark className="text-accent" /> : <FoldVertical className="text-chart-summary" />}
        {entry.pinned ? kept : `This was summarised${when}`}
      </p>
      <div className="flex gap-1.5">
        {compaction && (
          <Button size="small" onClick={() => showCompaction(compaction.entryId)}>
            See that compaction
          </Button>
        )}
        {keep && !entry.pinned && (
          <Button
            size="small"
            icon={Bookmark}
            unavailable={keep.unavailable}
            tooltip={delivers ? "Give it to the model word for word, from now on" : keep.detail}
            onClick={() => runAction(keep)}
          >
            {delivers ? "Put back" : "Keep"}
          </Button>
        )}
      </div>
    </section>
  );
}
