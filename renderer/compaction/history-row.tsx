import { useMutation } from "@tanstack/react-query";
import { clsx } from "clsx";
import { ChevronRight, Locate } from "lucide-react";
import type { ReactNode } from "react";
import type { HistoryItem } from "../../gateway/contract/compaction.ts";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { useSessionUnavailable } from "../data/session-abilities.ts";
import { useSources } from "../data/sources.ts";
import { Badge, type Tone } from "../ui/badge.tsx";
import { Button, IconButton } from "../ui/button.tsx";
import { formatCost, formatDuration, formatModel, formatTime } from "../ui/format.ts";
import { Facts } from "../ui/layout.tsx";
import { CompactionDetail } from "./compaction-detail.tsx";
import { formatShrink, TRIGGERS } from "./describe.ts";
import { useShowEntry } from "./facts.tsx";
import { useOpenItem } from "./open-item.ts";
import { useCompaction } from "./use-compaction.ts";

const OUTCOMES: Partial<Record<HistoryItem["outcome"], { title: string; tone: Tone }>> = {
  undone: { title: "Undone", tone: "neutral" },
  failed: { title: "Failed", tone: "danger" },
  skipped: { title: "Skipped", tone: "warning" },
  cancelled: { title: "Cancelled", tone: "neutral" },
};

interface HistoryRowProps {
  session: SessionSummary;
  item: HistoryItem;
}

function titleOf(item: HistoryItem): string {
  if (item.kind === "compaction") return `Compacted ${formatShrink(item)}`;
  return item.kind === "flush" ? "Saving notes" : "Compaction attempt";
}

function Unfolded({ session: { key, archived }, item }: HistoryRowProps): ReactNode {
  const { undo, branch, restore } = useCompaction(key);
  const { transcriptId, entryId } = item;
  const showEntry = useShowEntry(key);
  const blocked = archived ? "This session is archived." : undefined;
  const cannotReturn = useSessionUnavailable("undo") ?? blocked;
  const cannotBranch = useSessionUnavailable("branch");
  const compaction = { transcriptId, entryId };
  const branching = useMutation({ mutationFn: branch });
  return (
    <div className="flex flex-col gap-3 px-4 pt-1 pb-3 [&>dl:empty]:hidden">
      <Facts
        rows={[
          ["Cause", item.trigger && TRIGGERS[item.trigger].long],

          ["Model", item.model === null ? "None: an offline summary" : item.model],
          ["Took", item.durationMs !== undefined && formatDuration(item.durationMs)],
          ["Cost", item.model !== null && item.cost !== undefined && formatCost(item.cost)],
          ["Focus", item.focus && <bdi key="focus">{item.focus}</bdi>],
        ]}
      />
      {item.kind === "compaction" && (
        <>
          <div className="flex flex-wrap gap-1">
            <Button
              size="small"
              unavailable={cannotReturn ?? (item.outcome === "undone" ? "It is undone already." : undefined)}
              tooltip="Return to the exact context before it"
              onClick={() => undo(compaction)}
            >
              Undo
            </Button>
            <Button
              size="small"
              unavailable={cannotReturn}
              tooltip="Return to the moment right after it"
              onClick={() => restore(compaction)}
            >
              Restore
            </Button>
            <Button
              size="small"
              unavailable={cannotBranch}
              tooltip="Start a new session from the moment right after it"
              busy={branching.isPending}
              onClick={(event) => event.detail < 2 && branching.mutate(compaction)}
            >
              Fork
            </Button>
            <IconButton
              size="small"
              icon={Locate}
              label="Show in the transcript"
              className="-me-1 ms-auto"
              onClick={() => showEntry(compaction)}
            />
          </div>
          <CompactionDetail address={{ key, ...compaction }} blocked={blocked} />
        </>
      )}
    </div>
  );
}

export function HistoryRow({ session, item }: HistoryRowProps): ReactNode {
  const open = useOpenItem(({ entryId }) => entryId === item.entryId);
  const outcome = OUTCOMES[item.outcome];
  const author = useSources().find(({ id }) => id === item.by);
  const details = [
    item.trigger && TRIGGERS[item.trigger].short,
    item.model === null ? "offline summary" : item.model && formatModel(item.model),
    author && `summary by ${author.name}`,
  ];
  return (
    <li className="border-b">
      <button
        type="button"
        aria-expanded={open}
        onClick={() => useOpenItem.setState({ entryId: open ? undefined : item.entryId })}
        className="flex w-full items-start gap-1 py-2 ps-2 pe-4 text-start -outline-offset-2 hover:bg-hover"
      >
        <ChevronRight className={clsx("mt-1 size-3! text-faint transition-transform", open && "rotate-90")} />
        <span className="min-w-0 flex-1">
          <span className="flex items-center gap-2">
            <span className={clsx("figures truncate", item.kind === "compaction" ? "font-medium" : "text-muted")}>
              {titleOf(item)}
            </span>
            {outcome && <Badge tone={outcome.tone}>{outcome.title}</Badge>}
          </span>
          <span className="block text-sm wrap-anywhere text-faint">
            {[item.time && formatTime(item.time), ...details].filter(Boolean).join(" · ")}
          </span>
          {item.reason && (
            <span dir="auto" className={clsx("text-sm wrap-anywhere text-muted", open ? "block" : "line-clamp-2")}>
              {item.reason}
            </span>
          )}
        </span>
      </button>
      {open && <Unfolded session={session} item={item} />}
    </li>
  );
}
