import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Schedule } from "../../../contract/automation.ts";
import { messageOf } from "../../../contract/errors.ts";
import type { OpenClawJob, OpenClawJobs, OpenClawStatus } from "../../../contract/openclaw.ts";
import type { Core } from "../../../core.ts";
import { asArray, asNumber, asRecord, asString } from "../../../shared/json.ts";
import { isOpenClaws } from "../authority.ts";
import type { OpenClawLink } from "../link/link.ts";

/** The most that OpenClaw gives at once. */
const PAGE = 200;
const MAX_JOBS = 10_000;

/** OpenClaw keeps its jobs in a database that also holds its secrets, which we never open. So its gateway is asked. */
export async function listJobs(
  { home, resident }: Pick<Core, "home" | "resident">,
  link: OpenClawLink,
  status: OpenClawStatus,
): Promise<OpenClawJobs> {
  if (!status.running) {
    const mayHaveJobs = isOpenClaws(status) || existsSync(join(home, "state", "openclaw.sqlite"));
    return { jobs: [], problem: mayHaveJobs ? "Start OpenClaw's gateway to see its own jobs." : undefined };
  }
  if (resident && status.connection === "off") return { jobs: [], problem: "Connect to OpenClaw to see its own jobs." };
  const jobs: OpenClawJob[] = [];
  try {
    for (let hasMore = true; hasMore && jobs.length < MAX_JOBS; ) {
      const page = await link.call("cron.list", { includeDisabled: true, limit: PAGE, offset: jobs.length });
      jobs.push(...asArray(page.jobs).map(readJob));
      hasMore = page.hasMore === true && asArray(page.jobs).length > 0;
    }
    return { jobs };
  } catch (error) {
    return { jobs, problem: `OpenClaw's own jobs cannot be listed. ${messageOf(error)}` };
  }
}

function readJob(listed: unknown): OpenClawJob {
  const { id, name, displayName, enabled, schedule, state } = asRecord(listed);
  const { nextRunAtMs, lastRunStatus, lastStatus } = asRecord(state);
  return {
    id: asString(id) ?? "",
    name: asString(displayName ?? name) ?? "",
    enabled: enabled !== false,
    schedule: readSchedule(asRecord(schedule)),
    nextRunAt: asNumber(nextRunAtMs),
    lastStatus: asString(lastRunStatus ?? lastStatus),
  };
}

function readSchedule({ kind, expr, tz, everyMs, at }: Record<string, unknown>): Schedule | undefined {
  if (kind === "cron" && typeof expr === "string") return { kind, pattern: expr, timeZone: asString(tz) };
  if (kind === "every" && typeof everyMs === "number") return { kind, everyMs };
  const time = Date.parse(asString(at) ?? "");
  return kind === "at" && time ? { kind, at: time } : undefined;
}
