import type { SessionGroup, SessionKind } from "../contract/sessions.ts";

const AUTOMATED_KINDS = new Set<SessionKind>(["cron", "hook", "heartbeat", "subagent", "acp", "probe"]);

interface Flags {
  pinned: boolean;
  archived: boolean;
}

/** Run by a schedule or by another agent, not by a person. */
export function isAutomated(kind: SessionKind): boolean {
  return AUTOMATED_KINDS.has(kind);
}

/** A session's flags after a change. Archiving unpins. */
export function changeFlags(before: Flags, change: Partial<Flags>): Flags {
  const archived = change.archived ?? before.archived;
  return { archived, pinned: !archived && (change.pinned ?? before.pinned) };
}

export function chooseGroup({ pinned, archived }: Flags, kind: SessionKind): SessionGroup {
  if (archived) return "archived";
  if (pinned) return "pinned";
  return isAutomated(kind) ? "automated" : "recent";
}

export function whyNotPin(isArchived: boolean): string | undefined {
  return isArchived ? "An archived session cannot be pinned." : undefined;
}

export function whyNotArchive(isMain: boolean): string | undefined {
  return isMain ? "The main session cannot be archived." : undefined;
}
