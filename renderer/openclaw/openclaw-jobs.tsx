import type { ReactNode } from "react";
import { describeSchedule } from "../../gateway/shared/schedule-words.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { SettingGroup } from "../settings/setting-row.tsx";
import { formatTime } from "../ui/format.ts";

/** The jobs that OpenClaw runs itself. Nothing, in a home that has no OpenClaw. */
export function OpenClawJobs(): ReactNode {
  const { jobs = [], problem } =
    useGatewayQuery("openclaw.jobs", {}, { refreshOn: ["home.changed"], staleTime: 0 }).data ?? {};
  if (jobs.length === 0 && !problem) return null;
  return (
    <SettingGroup title="OpenClaw's jobs" description="OpenClaw runs these. Change them there.">
      {jobs.map(({ id, name, enabled, schedule, nextRunAt, lastStatus }) => (
        <article key={id} aria-label={name} className="px-4 py-3">
          <bdi className="block truncate font-medium">{name}</bdi>
          <span className="figures block text-sm wrap-anywhere text-faint">
            {[
              schedule ? describeSchedule(schedule, formatTime) : "On an event",
              enabled ? nextRunAt && `next ${formatTime(nextRunAt)}` : "paused",
              lastStatus && `last run: ${lastStatus}`,
            ]
              .filter(Boolean)
              .join(" · ")}
          </span>
        </article>
      ))}
      {problem && <p className="px-4 py-3 text-muted">{problem}</p>}
    </SettingGroup>
  );
}
