import type { ReactNode } from "react";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { openSession } from "../state/view.ts";
import { Button } from "../ui/button.tsx";
import { formatTime } from "../ui/format.ts";
import { Divider } from "../ui/layout.tsx";
import { ContinueButton } from "./continue-button.tsx";
import { describeStart } from "./describe.ts";

/** At the top of a transcript: why it begins where it does, and the way to what came before. */
export function TimelineDivider({
  session,
  transcriptId,
}: {
  session: SessionSummary;
  transcriptId: string;
}): ReactNode {
  const { key, parentKey } = session;
  const stops = useGatewayQuery("sessions.timeline", { key }).data ?? [];
  const stop = stops.find((candidate) => candidate.transcriptId === transcriptId);
  const earlierId = useGatewayQuery(
    "sessions.previous",
    stop && stop.began !== "start" ? { key, transcriptId } : undefined,
  ).data?.transcriptId;
  const parent = useGatewayQuery(
    "sessions.get",
    parentKey && stop?.began === "fork" ? { key: parentKey } : undefined,
  ).data;
  if (!stop || stop.began === "start") return null;
  const { icon: Icon, title, explanation } = describeStart(stop);

  return (
    <div role="note" aria-label={title} className="flex flex-col items-center gap-2 ps-2 pe-3 pb-3">
      <div className="self-stretch">
        <Divider className="text-muted">
          <Icon />
          <span className="font-medium">{title}</span>
          {stop.startedAt && <span className="figures text-faint">· {formatTime(stop.startedAt)}</span>}
        </Divider>
        <p className="text-center text-sm text-faint">{explanation}</p>
      </div>
      <div className="flex max-w-full flex-wrap justify-center gap-1.5">
        {parent && (
          <Button size="small" className="max-w-full" onClick={() => openSession({ key: parent.key })}>
            <span className="truncate">
              Open <bdi>{parent.title}</bdi>
            </span>
          </Button>
        )}
        {earlierId && !parent && (
          <Button size="small" onClick={() => openSession({ key, transcriptId: earlierId })}>
            Open the earlier conversation
          </Button>
        )}
        {earlierId && stop.began === "reset" && (
          <ContinueButton session={session} transcriptId={earlierId}>
            Continue it
          </ContinueButton>
        )}
      </div>
    </div>
  );
}
