import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { useGateway } from "../data/connection.ts";
import { type Family, type Member, patchSession } from "../data/listing.ts";
import { defaultRefreshEvents } from "../data/refresh.ts";
import { usePendingPatches } from "../data/use-patch.ts";
import type { Scope } from "./use-listing.ts";

export interface Unfolding {
  /** Undefined under a filter, which lists the sub-agents that match by themselves. */
  unfolded?: readonly string[];
  setUnfolded(key: string, open: boolean): void;
}

/** The sessions whose sub-agents are shown, and those sub-agents. */
export function useFamilies(scope: Scope): Unfolding & { families: Family[] } {
  const gateway = useGateway();
  const [keys, setKeys] = useState<readonly string[]>([]);
  const unfolded = scope.filter ? undefined : keys;

  async function listMembers(line: string[], isParentArchived: boolean): Promise<Member[]> {
    const params = { parentKey: line.at(-1), limit: Number.MAX_SAFE_INTEGER };
    const members: Member[] = [];
    for (const session of (await gateway.call("sessions.list", params)).sessions) {
      const hasOwnRow = session.pinned || (session.archived && !isParentArchived);
      // Parents are named by transcripts, which may name a circle.
      if (hasOwnRow || line.includes(session.key)) continue;
      members.push({ session, depth: line.length });
      if (keys.includes(session.key)) members.push(...(await listMembers([...line, session.key], session.archived)));
    }
    return members;
  }

  async function readFamily(key: string): Promise<Family> {
    const { located } = await gateway.call("sessions.list", { ...scope, limit: 0, locate: key });
    return { key, located, members: located ? await listMembers([key], located.group === "archived") : [] };
  }

  const { data } = useQuery({
    queryKey: ["families", { scope, unfolded }],
    queryFn: () => Promise.all((unfolded ?? []).map(readFamily)),
    meta: { refreshOn: defaultRefreshEvents("sessions.list") },
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const patches = usePendingPatches();
  const families = useMemo(
    () =>
      (data ?? [])
        .filter(({ key }) => unfolded?.includes(key))
        .map((family) => ({
          ...family,
          members: family.members.map(({ session, depth }) => ({
            session: patches.reduce(patchSession, session),
            depth,
          })),
        })),
    [data, unfolded, patches],
  );
  return {
    families,
    unfolded,
    setUnfolded: (key, open) => setKeys((last) => [...last.filter((other) => other !== key), ...(open ? [key] : [])]),
  };
}
