import type { Params } from "../../gateway/contract/gateway.ts";
import type { SessionGroup, SessionKind, SessionSummary } from "../../gateway/contract/sessions.ts";

export const GROUP_TITLES: Record<SessionGroup, string> = {
  pinned: "Pinned",
  recent: "Recent",
  automated: "Automated",
  archived: "Archived",
};
export const GROUPS = Object.keys(GROUP_TITLES) as SessionGroup[];

/** A group's size, and the one stretch of it that is loaded. */
export interface Slice {
  count: number;
  offset: number;
  sessions: SessionSummary[];
}
export type Listing = Record<SessionGroup, Slice>;
export type Patch = Params<"sessions.patch">;

const AUTOMATED: SessionKind[] = ["cron", "hook", "heartbeat", "subagent", "acp", "probe"];

/** What the gateway is expected to answer, to be drawn until it does. */
export function patchSession(session: SessionSummary, patch: Patch): SessionSummary {
  if (patch.key !== session.key) return session;
  const archived = patch.archived ?? session.archived;
  const pinned = !archived && (patch.pinned ?? session.pinned);
  let group: SessionGroup = AUTOMATED.includes(session.kind) ? "automated" : "recent";
  if (pinned) group = "pinned";
  if (archived) group = "archived";
  return { ...session, pinned, archived, group, title: patch.label || session.title };
}

export function findInListing(listing: Listing, key: string | undefined): SessionSummary | undefined {
  return GROUPS.flatMap((group) => listing[group].sessions).find((session) => session.key === key);
}

export function patchListing(listing: Listing, patch: Patch): Listing {
  const before = findInListing(listing, patch.key);
  if (!before) return listing;
  const after = patchSession(before, patch);
  const [from, to] = [listing[before.group], listing[after.group]];
  if (from === to) {
    return { ...listing, [after.group]: { ...to, sessions: to.sessions.with(to.sessions.indexOf(before), after) } };
  }
  return {
    ...listing,
    [before.group]: { ...from, count: from.count - 1, sessions: from.sessions.filter((other) => other !== before) },
    [after.group]: {
      ...to,
      count: to.count + 1,
      // The latest pin comes first; other groups go by age.
      sessions: [after, ...to.sessions].sort((a, b) => (after.pinned ? 0 : b.updatedAt - a.updatedAt)),
    },
  };
}

/** A group as laid out: its heading is row `start`, and `shown` sessions follow. */
export interface Section extends Slice {
  group: SessionGroup;
  open: boolean;
  start: number;
  shown: number;
}

export function layOut(listing: Listing, openGroups: Record<SessionGroup, boolean>): Section[] {
  let next = 0;
  return GROUPS.filter((group) => listing[group].count > 0).map((group) => {
    const open = openGroups[group];
    const section = { ...listing[group], group, open, start: next, shown: open ? listing[group].count : 0 };
    next += 1 + section.shown;
    return section;
  });
}

export function countRows(sections: Section[]): number {
  return sections.reduce((sum, { shown }) => sum + 1 + shown, 0);
}

export interface Row {
  section: Section;
  /** In the group; -1 for its heading. */
  position: number;
  /** Absent for a heading, and for a row not loaded yet. */
  session?: SessionSummary;
}

export function rowAt(sections: Section[], index: number): Row | undefined {
  const section = sections.findLast(({ start }) => start <= index);
  if (!section) return undefined;
  const position = index - section.start - 1;
  return { section, position, session: position < 0 ? undefined : section.sessions[position - section.offset] };
}

export function indexOfKey(sections: Section[], key: string | undefined): number | undefined {
  for (const { open, sessions, start, offset } of sections) {
    const found = open ? sessions.findIndex((session) => session.key === key) : -1;
    if (found >= 0) return start + 1 + offset + found;
  }
  return undefined;
}
