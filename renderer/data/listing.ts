import type { Params } from "../../gateway/contract/gateway.ts";
import type { SessionGroup, SessionPage, SessionSummary } from "../../gateway/contract/sessions.ts";
import { changeFlags, chooseGroup } from "../../gateway/shared/pin-and-archive.ts";

export const GROUP_TITLES: Record<SessionGroup, string> = {
  pinned: "Pinned",
  recent: "Recent",
  automated: "Automated",
  archived: "Archived",
};
export const GROUPS = Object.keys(GROUP_TITLES) as SessionGroup[];

/** A group's size, and the one page of it that is loaded. */
interface GroupPage {
  count: number;
  offset: number;
  sessions: SessionSummary[];
}
export type Listing = Record<SessionGroup, GroupPage>;
export type SessionPatch = Params<"sessions.patch">;

/** What the gateway is expected to answer, to be drawn until it does. */
export function patchSession(session: SessionSummary, patch: SessionPatch): SessionSummary {
  if (patch.key !== session.key) return session;
  const flags = changeFlags(session, patch);
  return { ...session, ...flags, group: chooseGroup(flags, session.kind), title: patch.label || session.title };
}

export function findInListing(listing: Listing, key: string | undefined): SessionSummary | undefined {
  return GROUPS.flatMap((group) => listing[group].sessions).find((session) => session.key === key);
}

export function patchListing(listing: Listing, patch: SessionPatch): Listing {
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

/** A sub-agent, `depth` levels below the session that heads its subtree. */
export interface SubagentRow {
  session: SessionSummary;
  depth: number;
}

/** An unfolded session, with the rows that it shows below itself. */
export interface Subtree {
  key: string;
  /** Where it stood when it was asked for. */
  located: SessionPage["located"];
  subagents: SubagentRow[];
}

/** A group as laid out: its heading is row `start`, and `shown` rows follow. */
export interface ListSection extends GroupPage {
  group: SessionGroup;
  open: boolean;
  start: number;
  shown: number;
  /** In the order of their heads' positions. */
  subtrees: { position: number; subagents: SubagentRow[] }[];
}

function placeSubtrees(listing: Listing, group: SessionGroup, subtrees: Subtree[]): ListSection["subtrees"] {
  const { sessions, offset, count } = listing[group];
  return subtrees
    .flatMap(({ key, located, subagents }) => {
      // A loaded row may have moved since, and is the better witness.
      const at = sessions.findIndex((session) => session.key === key);
      if (at >= 0) return { position: offset + at, subagents };
      if (located?.group !== group || located.position >= count || findInListing(listing, key)) return [];
      return sessions[located.position - offset] ? [] : { position: located.position, subagents };
    })
    .sort((a, b) => a.position - b.position);
}

export function layOut(
  listing: Listing,
  openGroups: Record<SessionGroup, boolean>,
  unfolded: Subtree[] = [],
): ListSection[] {
  let next = 0;
  return GROUPS.filter((group) => listing[group].count > 0).map((group) => {
    const open = openGroups[group];
    const subtrees = open ? placeSubtrees(listing, group, unfolded) : [];
    const shown = open ? subtrees.reduce((sum, { subagents }) => sum + subagents.length, listing[group].count) : 0;
    const section = { ...listing[group], group, open, start: next, shown, subtrees };
    next += 1 + shown;
    return section;
  });
}

export function countRows(sections: ListSection[]): number {
  return sections.reduce((sum, { shown }) => sum + 1 + shown, 0);
}

export interface ListRow {
  section: ListSection;
  /** In the group; -1 for its heading. A sub-agent has that of its subtree's root. */
  position: number;
  /** Above 0 for a sub-agent under its parent. */
  depth: number;
  /** Absent for a heading, and for a row not loaded yet. */
  session?: SessionSummary;
}

export function rowAt(sections: ListSection[], index: number): ListRow | undefined {
  const section = sections.findLast(({ start }) => start <= index);
  if (!section) return undefined;
  let position = index - section.start - 1;
  for (const subtree of section.subtrees) {
    if (position <= subtree.position) break;
    const subagent = subtree.subagents[position - subtree.position - 1];
    if (subagent) return { section, position: subtree.position, ...subagent };
    position -= subtree.subagents.length;
  }
  return {
    section,
    position,
    depth: 0,
    session: position < 0 ? undefined : section.sessions[position - section.offset],
  };
}

export function indexOfPosition({ start, subtrees }: ListSection, position: number): number {
  const above = subtrees.filter((subtree) => subtree.position < position);
  return above.reduce((sum, { subagents }) => sum + subagents.length, start + 1 + position);
}

export function indexOfKey(sections: ListSection[], key: string | undefined): number | undefined {
  for (const section of sections.filter(({ open }) => open)) {
    const found = section.sessions.findIndex((session) => session.key === key);
    if (found >= 0) return indexOfPosition(section, section.offset + found);
    for (const { position, subagents } of section.subtrees) {
      const at = subagents.findIndex(({ session }) => session.key === key);
      if (at >= 0) return indexOfPosition(section, position) + 1 + at;
    }
  }
  return undefined;
}
