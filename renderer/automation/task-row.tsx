import { clsx } from "clsx";
import { ChevronRight, Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { TaskState } from "../../gateway/contract/automation.ts";
import { useUnavailable } from "../data/home.ts";
import { useGatewayMutation } from "../data/queries.ts";
import { Button } from "../ui/button.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Notice } from "../ui/notice.tsx";
import { useNow } from "../ui/use-now.ts";
import { RunBadge, RunHistory } from "./run-history.tsx";
import { formatZonedTime } from "./zoned-time.ts";

interface TaskRowProps {
  task: TaskState;
  title: string;
  /** A few words each, for the line under the title. */
  facts: (string | false | undefined)[];
  /** Whether it can be run by hand. */
  runnable?: boolean;
  controls?: ReactNode;
  /** Shown above the runs, when the row is unfolded. */
  children?: ReactNode;
}

/** A job, a heartbeat or the webhook: its state in a line, which unfolds to its runs. */
export function TaskRow({ task, title, facts, runnable, controls, children }: TaskRowProps): ReactNode {
  const { id, lastRun, nextRunAt, needsApproval } = task;
  const [unfolded, setUnfolded] = useState(false);
  const unavailable = useUnavailable("automate");
  const run = useGatewayMutation("automation.run", { onMutate: () => setUnfolded(true) });
  const allow = useGatewayMutation("automation.allow");
  const now = useNow();
  const approve = (
    <Button size="small" unavailable={unavailable} onClick={() => allow.mutate({ id })}>
      Allow it
    </Button>
  );

  return (
    <article aria-label={title} className="flex flex-col gap-2 px-4 py-3">
      <div className="flex items-center gap-2">
        <button
          type="button"
          aria-expanded={unfolded}
          className="-ms-1 flex min-w-0 flex-1 items-start gap-1.5 rounded-md text-start"
          onClick={() => setUnfolded(!unfolded)}
        >
          <ChevronRight className={clsx("mt-0.75 shrink-0 text-faint", unfolded && "rotate-90")} />
          <span className="min-w-0">
            <span className="flex items-center gap-2">
              <span dir="auto" className="truncate font-medium">
                {title}
              </span>
              {lastRun && <RunBadge run={lastRun} />}
            </span>
            <span className="figures block text-sm wrap-anywhere text-faint">
              {[...facts, nextRunAt && `next ${formatZonedTime(nextRunAt, now)}`].filter(Boolean).join(" · ")}
            </span>
          </span>
        </button>
        {runnable && (
          <Button
            size="small"
            icon={Play}
            busy={run.isPending || lastRun?.status === "running"}
            unavailable={unavailable}
            onClick={() => run.mutate({ id })}
          >
            Run now
          </Button>
        )}
        {controls}
      </div>
      {needsApproval && (
        <Notice quiet tone="warning" actions={approve}>
          Tidemark did not create this data folder, so this stays off until you allow it.
        </Notice>
      )}
      {lastRun?.status === "failed" && (
        <ErrorNotice quiet error={{ code: "model", message: lastRun.detail ?? "", remedies: lastRun.remedies }} />
      )}
      {unfolded && (
        <div className="ps-4">
          {children}
          <RunHistory id={id} />
        </div>
      )}
    </article>
  );
}
