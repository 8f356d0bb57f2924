import type { AutomationStatus, TaskState } from "../../contract/automation.ts";
import type { AgentProtection } from "../../contract/protect.ts";
import { shortHash } from "../../files/short-hash.ts";
import type { AttentionFinding } from "./finding.ts";

/** Those whose last run, at `since` or later, did not end well. A paused job has been seen to. */
export function checkJobs({ jobs, heartbeats }: AutomationStatus, since: number): AttentionFinding[] {
  const check = ({ id, lastRun: run }: TaskState, title: string): AttentionFinding[] => {
    if ((run?.status !== "failed" && run?.status !== "interrupted") || run.startedAt < since) return [];
    const reason =
      run.status === "failed" ? `Its last run failed. ${run.detail ?? ""}`.trim() : "Its last run was cut off.";
    const subject = { id: `job:${id}`, jobId: id, key: run.key, title, time: run.startedAt };
    return [{ ...subject, kind: "job", reason, remedy: "run-job", causes: [String(run.id)] }];
  };
  return [
    ...jobs.flatMap((job) => (job.enabled || job.schedule.kind === "at" ? check(job, job.name) : [])),
    ...heartbeats.flatMap((heartbeat) => check(heartbeat, `Heartbeat of ${heartbeat.agentId}`)),
  ];
}

/** Protection that the user switched on, and that is not working. */
export function checkProtection(agents: AgentProtection[]): AttentionFinding[] {
  return agents
    .filter(({ state }) => state === "failing" || state === "needs-action")
    .map(({ id, name, detail = "", lastRun, lastDelivery }) => ({
      id: `protection:${id}`,
      kind: "protection",
      title: name,
      source: id,
      time: lastRun?.time,
      reason: `Your rules are not protected now. ${detail}`.trim(),
      remedy: "repair-protection",
      causes: [`${shortHash(detail, 12)} ${lastDelivery?.time ?? ""}`],
    }));
}
