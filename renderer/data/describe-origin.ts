import type { SessionKind, SessionSummary } from "../../gateway/contract/sessions.ts";

const KINDS: Record<SessionKind, string | undefined> = {
  main: "main session",
  direct: undefined,
  group: "group",
  thread: "thread",
  fork: "fork",
  cron: "scheduled",
  hook: "webhook",
  heartbeat: "heartbeat",
  subagent: "sub-agent",
  acp: "ACP",
  probe: "model probe",
  recovered: "recovered",
  global: "global",
};

/** Such as "Telegram group", after the agent's name if that is not the default one. Empty for a plain session. */
export function describeOrigin({ agentId, channel, kind, parentKey }: SessionSummary, defaultAgentId?: string): string {
  // A session started by hand has the same form of key as a fork.
  const place = [channel, (kind !== "fork" || parentKey) && KINDS[kind]].filter(Boolean).join(" ");
  const capitalised = place.charAt(0).toUpperCase() + place.slice(1);
  return [defaultAgentId && agentId !== defaultAgentId && `@${agentId}`, capitalised].filter(Boolean).join(" · ");
}
