import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { useGateway } from "../data/connection.ts";
import { patchSession, type SubagentRow, type Subtree } from "../data/listing.ts";
import { defaultRefreshEvents } from "../data/refresh.ts";
import { usePendingPatches } from "../data/use-patch.ts";
import type { ListFilter } from "./use-listing.ts";

export interface Expansion {
  /** Undefined under a filter, which lists the sub-agents that match by themselves. */
  unfolded?: readonly string[];
  setUnfolded(key: string, open: boolean): void;
}

/** The sessions whose sub-agents are shown, and those sub-agents. */
export function useSubtrees(scope: ListFilter): Expansion & { subtrees: Subtree[] } {
  const gateway = useGateway();
  const [keys, setKeys] = useState<readonly string[]>([]);
  const unfolded = scope.filter ? undefined : keys;

  async function listSubagents(line: string[], isParentArchived: boolean): Promise<SubagentRow[]> {
    const params = { parentKey: line.at(-1), limit: Number.MAX_SAFE_INTEGER };
    const subagents: SubagentRow[] = [];
    for (const session of (await gateway.call("sessions.list", params)).sessions) {
      const hasOwnRow = session.pinned || (session.archived && !isParentArchived);
      // Parents are named by transcripts, which may name a circle.
      if (hasOwnRow || line.includes(session.key)) continue;
      subagents.push({ session, depth: line.length });
      if (keys.includes(session.key))
        subagents.push(...(await listSubagents([...line, session.key], session.archived)));
    }
    return subagents;
  }

  async function readSubtree(key: string): Promise<Subtree> {
    const { located } = await gateway.call("sessions.list", { ...scope, limit: 0, locate: key });
    return { key, located, subagents: located ? await listSubagents([key], located.group === "archived") : [] };
  }

  const { data } = useQuery({
    queryKey: ["subtrees", { scope, unfolded }],
    queryFn: () => Promise.all((unfolded ?? []).map(readSubtree)),
    meta: { refreshOn: defaultRefreshEvents("sessions.list") },
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const patches = usePendingPatches();
  const subtrees = useMemo(
    () =>
      (data ?? [])
        .filter(({ key }) => unfolded?.includes(key))
        .map((subtree) => ({
          ...subtree,
          subagents: subtree.subagents.map(({ session, depth }) => ({
            session: patches.reduce(patchSession, session),
            depth,
          })),
        })),
    [data, unfolded, patches],
  );
  return {
    subtrees,
    unfolded,
    setUnfolded: (key, open) => setKeys((last) => [...last.filter((other) => other !== key), ...(open ? [key] : [])]),
  };
}
