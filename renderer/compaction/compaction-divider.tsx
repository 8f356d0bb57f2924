import { FoldVertical } from "lucide-react";
import type { ReactNode } from "react";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { useSessionUnavailable } from "../data/session-abilities.ts";
import { useWholeBlocks } from "../transcript/blocks.tsx";
import type { EntryOf } from "../transcript/rows.ts";
import { useFold, useIsSearchHit } from "../transcript/transcript-state.ts";
import { Button } from "../ui/button.tsx";
import { Divider } from "../ui/layout.tsx";
import { formatShrink, TRIGGERS } from "./describe.ts";
import { showCompaction } from "./open-item.ts";
import { SummaryText } from "./summary-text.tsx";
import { useCompaction } from "./use-compaction.ts";

function Summary({ entry }: { entry: EntryOf<"compaction"> }): ReactNode {
  const { blocks, more } = useWholeBlocks(entry);
  return (
    <div className="mx-2 mb-2 flex flex-col gap-1 rounded-lg border bg-inset px-3 py-2">
      <SummaryText text={blocks.map((block) => ("text" in block ? block.text : "")).join("\n\n")} />
      {more}
    </div>
  );
}

interface CompactionDividerProps {
  address: TranscriptAddress;
  entry: EntryOf<"compaction">;
}

export function CompactionDivider({ address, entry }: CompactionDividerProps): ReactNode {
  const [open, toggle] = useFold(`${entry.id} summary`, useIsSearchHit(entry.id));
  const { undo } = useCompaction(address.key);
  const unavailable = useSessionUnavailable("undo");
  // Another program records no size after, or one without the system prompt. The history measures it.
  const history = useGatewayQuery(
    "compaction.history",
    entry.trigger && entry.tokensAfter !== undefined ? undefined : { key: address.key },
  );
  const sizes = history.data?.find(({ entryId }) => entryId === entry.id) ?? entry;
  const link = { size: "small", variant: "ghost", className: "px-1.5! text-accent!" } as const;
  return (
    <>
      <Divider className="text-muted">
        <FoldVertical />
        <span className="figures font-medium">Compacted {formatShrink(sizes)}</span>
        {entry.trigger && <span className="text-faint">· {TRIGGERS[entry.trigger].short}</span>}
        {entry.encrypted && <span className="text-faint">· encrypted</span>}
        <span className="flex">
          <Button {...link} data-fold aria-expanded={open} onClick={toggle}>
            Summary
          </Button>
          <Button {...link} onClick={() => showCompaction(entry.id)}>
            {entry.encrypted ? "What may be lost" : "What was lost"}
          </Button>
          <Button
            {...link}
            unavailable={unavailable}
            onClick={() => undo({ transcriptId: address.transcriptId, entryId: entry.id })}
          >
            Undo
          </Button>
        </span>
      </Divider>
      {open && <Summary entry={entry} />}
    </>
  );
}
