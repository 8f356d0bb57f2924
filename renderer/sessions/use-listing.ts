import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { SessionGroup } from "../../gateway/contract/sessions.ts";
import { useGateway } from "../data/connection.ts";
import { defaultRefreshEvents } from "../data/refresh.ts";
import { GROUPS, type Listing, patchListing } from "./listing.ts";
import { usePendingPatches } from "./use-patch.ts";

const STEP = 25;
/** A step before the first row in view, a step for rounding, and the tallest window. */
const LOADED = 4 * STEP;

/** Where the loaded stretch of a group starts. Every other group is loaded from its top. */
export type Viewpoint = Partial<Record<SessionGroup, number>>;

export function viewpointAt(group: SessionGroup, position: number): Viewpoint {
  const offset = (Math.floor(position / STEP) - 1) * STEP;
  return offset > 0 ? { [group]: offset } : {};
}

/** All groups are one query, so that a row which moves is never seen in both or in neither. */
export function useListing(
  filter: string,
  openGroups: Record<SessionGroup, boolean>,
  viewpoint: Viewpoint,
): { query: UseQueryResult<Listing>; listing?: Listing } {
  const gateway = useGateway();
  const query = useQuery({
    queryKey: ["listing", { filter, openGroups, viewpoint }],
    queryFn: async () => {
      const slices = GROUPS.map(async (group) => {
        const [offset, limit] = [viewpoint[group] ?? 0, openGroups[group] ? LOADED : 0];
        const { sessions, counts } = await gateway.call("sessions.list", { group, filter, offset, limit });
        return [group, { count: counts[group], offset, sessions }];
      });
      return Object.fromEntries(await Promise.all(slices)) as Listing;
    },
    meta: { refreshOn: defaultRefreshEvents("sessions.list") },
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const patches = usePendingPatches();
  const listing = useMemo(() => query.data && patches.reduce(patchListing, query.data), [query.data, patches]);
  return { query, listing };
}
