import type { SessionKind, SessionSummary } from "../../gateway/contract/sessions.ts";
import { baseName } from "../ui/format.ts";
import { useHomeStatus } from "./home.ts";
import { useProgramNames } from "./sources.ts";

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

/** Such as "Telegram group", or nothing for a plain session. */
function describePlace({ channel, kind, parentKey }: SessionSummary): string {
  // A session started by hand has the same form of key as a fork.
  const place = [channel, (kind !== "fork" || parentKey) && KINDS[kind]].filter(Boolean).join(" ");
  return place.charAt(0).toUpperCase() + place.slice(1);
}

/**
 * Says where a session comes from, as in "Codex · shop" or "@work · Telegram group".
 * The default agent goes unnamed, and so does what is `known` of every row in a list.
 */
export function useDescribeOrigin(
  known: { source?: string; project?: string } = {},
): (session: SessionSummary) => string {
  const defaultAgentId = useHomeStatus()?.defaultAgentId;
  const programs = useProgramNames();
  return (session) => {
    const { source, agentId, project } = session;
    const isNamed = defaultAgentId && agentId !== defaultAgentId && agentId !== source;
    const agent = programs[source] ?? (isNamed && `@${agentId}`);
    return [
      (isNamed || source !== known.source) && agent,
      project && project !== known.project && baseName(project),
      describePlace(session),
    ]
      .filter(Boolean)
      .join(" · ");
  };
}
