import { type ReactNode, useState } from "react";
import type { TaskRun } from "../../gateway/contract/automation.ts";
import { useGateway } from "../data/connection.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { openSession } from "../state/view.ts";
import { Badge, type Tone } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { formatDuration, formatTime } from "../ui/format.ts";
import { Loaded } from "../ui/states.tsx";
import { showError } from "../ui/toast.tsx";

const PAGE = 20;
const MOST = 2000;

const STATUSES: Record<TaskRun["status"], [title: string, tone: Tone]> = {
  running: ["Running", "accent"],
  ok: ["Replied", "success"],
  silent: ["Silent", "neutral"],
  skipped: ["Skipped", "neutral"],
  stopped: ["Stopped", "warning"],
  interrupted: ["Interrupted", "warning"],
  failed: ["Failed", "danger"],
};

export function RunBadge({ run }: { run: TaskRun }): ReactNode {
  const [title, tone] = STATUSES[run.status];
  return <Badge tone={tone}>{title}</Badge>;
}

function RunRow({ run }: { run: TaskRun }): ReactNode {
  const gateway = useGateway();
  const { key, sessionId, durationMs, trigger } = run;

  async function open(key: string): Promise<void> {
    const stop = (await gateway.call("sessions.timeline", { key })).find((each) => each.sessionId === sessionId);
    openSession({ key, transcriptId: stop?.current ? undefined : stop?.transcriptId });
  }

  const facts = [durationMs !== undefined && formatDuration(durationMs), trigger === "manual" && "by hand"];
  return (
    <li className="flex items-start gap-3 py-1.5 text-sm">
      <span className="w-20 shrink-0 pt-0.5">
        <RunBadge run={run} />
      </span>
      <div className="min-w-0 flex-1 pt-0.75">
        <p className="figures text-faint">{[formatTime(run.startedAt), ...facts].filter(Boolean).join(" · ")}</p>
        <p dir="auto" className="line-clamp-4 whitespace-pre-wrap wrap-anywhere">
          {run.detail}
        </p>
      </div>
      {key && (
        <Button size="small" variant="ghost" onClick={() => open(key).catch(showError)}>
          Open session
        </Button>
      )}
    </li>
  );
}

export function RunHistory({ id }: { id: string }): ReactNode {
  const [limit, setLimit] = useState(PAGE);
  const query = useGatewayQuery(
    "automation.runs",
    { id, limit },
    { refreshOn: ["automation.changed"], staleTime: 0, placeholderData: (previous) => previous },
  );
  return (
    <Loaded query={query}>
      {(runs) => (
        <>
          {runs.length === 0 && <p className="py-1.5 text-sm text-faint">No runs yet.</p>}
          <ol aria-label="Runs">
            {runs.map((run) => (
              <RunRow key={run.id} run={run} />
            ))}
          </ol>
          {runs.length === limit && limit < MOST && (
            <Button size="small" onClick={() => setLimit(Math.min(limit * 4, MOST))}>
              Show older runs
            </Button>
          )}
        </>
      )}
    </Loaded>
  );
}
