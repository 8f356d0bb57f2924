import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { Activity } from "../../gateway/contract/home.ts";
import { Progress } from "../ui/progress.tsx";

/** `activity` is absent until the gateway has begun. */
export function CompactionProgress({ activity, className }: { activity?: Activity; className?: string }): ReactNode {
  const { phase = "Starting", done = 0, total = 0 } = activity ?? {};
  const inParts = total > 1;
  return (
    <div className={clsx("flex min-w-0 flex-col gap-1", className)}>
      <p role="status" className="flex justify-between gap-2 text-sm text-muted">
        <span title={phase} className="truncate">
          {phase}
        </span>
        {inParts && <span className="figures shrink-0">{`${done} of ${total}`}</span>}
      </p>
      <Progress label="Compaction" done={done} total={inParts ? total : undefined} />
    </div>
  );
}
