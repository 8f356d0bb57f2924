import { Eye, FoldVertical } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import type { HistoryItem } from "../../gateway/contract/compaction.ts";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { runCommand, useCommands } from "../commands/registry.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { Button } from "../ui/button.tsx";
import { EmptyState, Loaded } from "../ui/states.tsx";
import { HistoryRow } from "./history-row.tsx";
import { useOpenItem } from "./open-item.ts";

function NoHistory(): ReactNode {
  const preview = useCommands().find(({ id }) => id === "previewCompaction");
  const action = preview && (
    <Button icon={Eye} unavailable={preview.unavailable} onClick={() => runCommand(preview.id)}>
      Preview a compaction
    </Button>
  );
  return (
    <EmptyState icon={FoldVertical} title="Never compacted" actions={action}>
      Each compaction will be listed here with what it kept and what it lost.
    </EmptyState>
  );
}

function History({ session, items }: { session: SessionSummary; items: HistoryItem[] }): ReactNode {
  const list = useRef<HTMLUListElement>(null);
  const openId = useOpenItem(({ entryId }) => entryId);
  useEffect(() => {
    if (openId) list.current?.querySelector("[aria-expanded=true]")?.scrollIntoView({ block: "nearest" });
  }, [openId]);
  return (
    <ul ref={list} aria-label="Compaction history">
      {items.map((item) => (
        <HistoryRow key={`${item.transcriptId} ${item.entryId}`} session={session} item={item} />
      ))}
    </ul>
  );
}

export function CompactionsTab({ session }: { session: SessionSummary }): ReactNode {
  return (
    <Loaded query={useGatewayQuery("compaction.history", { key: session.key })} label="Reading the history">
      {(items) => (items.length === 0 ? <NoHistory /> : <History session={session} items={items} />)}
    </Loaded>
  );
}
