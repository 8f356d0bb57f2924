import { clsx } from "clsx";
import { Archive, ChevronRight, MessagesSquare } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import type { SearchHit } from "../../gateway/contract/search.ts";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import type { Command } from "../commands/registry.ts";
import { useDescribeOrigin } from "../data/describe-origin.ts";
import { Badge } from "../ui/badge.tsx";
import { formatAge, formatTime } from "../ui/format.ts";
import { Shortcut } from "../ui/tooltip.tsx";

const SPEAKERS: Record<string, string> = {
  user: "User",
  assistant: "Agent",
  toolResult: "Tool result",
  bashExecution: "Shell",
  compactionSummary: "Compaction summary",
  branchSummary: "Branch summary",
};

export function CommandRow({ command: { title, unavailable, shortcut } }: { command: Command }): ReactNode {
  return (
    <>
      <ChevronRight className="text-faint" />
      <span className={clsx("shrink-0", unavailable && "text-muted")}>{title}</span>
      <span className="min-w-0 flex-1 truncate text-sm text-muted">{unavailable}</span>
      {shortcut && <Shortcut keys={shortcut} />}
    </>
  );
}

export function SessionRow({ session }: { session: SessionSummary }): ReactNode {
  const { title, archived, updatedAt } = session;
  const origin = useDescribeOrigin()(session);
  const Icon = archived ? Archive : MessagesSquare;
  return (
    <>
      <Icon className="text-faint" />
      <bdi className="min-w-0 truncate">{title}</bdi>
      <span className="shrink-0 text-sm text-muted">{origin}</span>
      {archived && <Badge>Archived</Badge>}
      {updatedAt > 0 && <span className="figures ms-auto text-xs text-muted">{formatAge(updatedAt)}</span>}
    </>
  );
}

export function HitRow({ hit }: { hit: SearchHit }): ReactNode {
  const { title, role, toolName, time, snippet, marks } = hit;
  return (
    <div className="flex min-w-0 flex-1 flex-col gap-0.5">
      <div className="flex items-center gap-2 text-sm">
        <bdi className="min-w-0 truncate font-medium">{title}</bdi>
        <span className="max-w-1/3 shrink-0 truncate text-muted">
          {[SPEAKERS[role] ?? "Note", toolName].filter(Boolean).join(" · ")}
        </span>
        {hit.transcriptId && <Badge>Earlier transcript</Badge>}
        {hit.archived && <Badge>Archived</Badge>}
        {time && <span className="ms-auto text-xs whitespace-nowrap text-muted">{formatTime(time)}</span>}
      </div>
      <p dir="auto" className="line-clamp-2 wrap-anywhere text-muted">
        {marks.map(([start, end], at) => (
          <Fragment key={start}>
            {snippet.slice(marks[at - 1]?.[1] ?? 0, start)}
            <mark>{snippet.slice(start, end)}</mark>
          </Fragment>
        ))}
        {snippet.slice(marks.at(-1)?.[1] ?? 0)}
      </p>
    </div>
  );
}
