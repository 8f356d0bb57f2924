import { CornerLeftUp, GitFork, type LucideIcon } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { SessionLineage } from "../../gateway/contract/lifecycle.ts";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { formatCount } from "../../gateway/shared/format-number.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { openSession, type SessionLocation, useView } from "../state/view.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { formatTime } from "../ui/format.ts";
import { Facts, PaneSection } from "../ui/layout.tsx";
import { useNow } from "../ui/use-now.ts";
import { describePolicy, describeStart } from "./describe.ts";

const FIRST_SHOWN = 5;
const MORE_SHOWN = 50;

interface StopProps {
  icon: LucideIcon;
  title: string;
  time?: number;
  place: SessionLocation;
  open?: boolean;
  children?: ReactNode;
}

function Stop({ icon: Icon, title, time, place, open, children }: StopProps): ReactNode {
  return (
    <li>
      <button
        type="button"
        aria-current={open || undefined}
        className="flex h-7 w-full items-center gap-2 rounded-md px-1.5 text-start text-sm hover:bg-hover aria-[current]:bg-selected"
        onClick={() => openSession(place)}
      >
        <Icon className="shrink-0 text-muted" />
        <span dir="auto" className="truncate">
          {title}
        </span>
        {children}
        <span className="figures ms-auto shrink-0 text-muted">{time ? formatTime(time) : ""}</span>
      </button>
    </li>
  );
}

function NextReset({ lineage: { next, policy } }: { lineage: SessionLineage }): ReactNode {
  const now = useNow();
  if (!next) return null;
  return (
    <>
      <Facts rows={[["Next reset", next.at <= now ? "With your next message" : formatTime(next.at, now)]]} />
      <p className="text-sm text-faint">{describePolicy(policy)}</p>
    </>
  );
}

/** A session's transcripts, oldest first, between the session that it came from and those that came from it. */
export function TimelineSection({ session: { key } }: { session: SessionSummary }): ReactNode {
  const [shown, setShown] = useState(FIRST_SHOWN);
  const openId = useView((view) => view.transcriptId);
  const timeline = useGatewayQuery("sessions.timeline", { key });
  const lineage = useGatewayQuery("sessions.lineage", { key }, { staleTime: 0 }).data;
  const stops = timeline.data ?? [];
  const hiddenForks = lineage ? lineage.forkCount - lineage.forks.length : 0;

  return (
    <PaneSection title="Timeline">
      {timeline.error && <ErrorNotice error={timeline.error} />}
      {stops.length > shown && (
        <Button size="small" variant="ghost" className="-ms-2 self-start" onClick={() => setShown(shown + MORE_SHOWN)}>
          {formatCount(stops.length - shown, "earlier transcript")}
        </Button>
      )}
      <ol className="-mx-1.5">
        {lineage?.parent && (
          <Stop icon={CornerLeftUp} title={`From ${lineage.parent.title}`} place={{ key: lineage.parent.key }} />
        )}
        {stops.slice(-shown).map((stop) => (
          <Stop
            key={stop.transcriptId}
            {...describeStart(stop)}
            time={stop.startedAt}
            place={{ key, transcriptId: stop.current ? undefined : stop.transcriptId }}
            open={stops.length > 1 && (openId ? openId === stop.transcriptId : stop.current)}
          >
            {stop.current && stops.length > 1 && <Badge>current</Badge>}
          </Stop>
        ))}
        {lineage?.forks.map((fork) => (
          <Stop key={fork.key} icon={GitFork} title={fork.title} time={fork.updatedAt} place={{ key: fork.key }} />
        ))}
      </ol>
      {hiddenForks > 0 && <p className="text-sm text-faint">And {formatCount(hiddenForks, "older fork")}.</p>}
      {lineage && <NextReset lineage={lineage} />}
    </PaneSection>
  );
}
