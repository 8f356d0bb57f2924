import { keepPreviousData, type UseQueryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { GatewayClient } from "../../gateway/contract/gateway.ts";
import type { SessionGroup, SessionOrder } from "../../gateway/contract/sessions.ts";
import { useGateway } from "../data/connection.ts";
import { GROUPS, type Listing, patchListing } from "../data/listing.ts";
import { defaultRefreshEvents } from "../data/refresh.ts";
import { usePendingPatches } from "../data/use-patch.ts";

const STEP = 25;
/** A step before the first row in view, a step for rounding, and the tallest window. */
const LOADED = 4 * STEP;

/** Which sessions are listed, and in what order. */
export interface ListFilter {
  filter: string;
  source?: string;
  project?: string;
  sort?: SessionOrder;
}

/** Where the loaded page of a group starts. Every other group is loaded from its top. */
export type GroupOffsets = Partial<Record<SessionGroup, number>>;

export function offsetsAround(group: SessionGroup, position: number): GroupOffsets {
  const offset = (Math.floor(position / STEP) - 1) * STEP;
  return offset > 0 ? { [group]: offset } : {};
}

/** All groups are one query, so that a row which moves is never seen in both or in neither. */
export function listingQuery(
  gateway: GatewayClient,
  scope: ListFilter,
  openGroups: Record<SessionGroup, boolean>,
  offsets: GroupOffsets,
): UseQueryOptions<Listing> {
  return {
    queryKey: ["listing", { scope, openGroups, offsets }],
    queryFn: async () => {
      // Any answer counts every group, so a folded one needs no call of its own.
      const asked = GROUPS.filter((group) => openGroups[group] || group === "pinned");
      const pages = await Promise.all(
        asked.map((group) => gateway.call("sessions.list", { ...scope, group, offset: offsets[group], limit: LOADED })),
      );
      const slices = GROUPS.map((group) => {
        const page = pages[asked.indexOf(group)];
        const count = (page ?? pages[0])?.counts[group];
        return [group, { count, offset: offsets[group] ?? 0, sessions: page?.sessions ?? [] }];
      });
      return Object.fromEntries(slices) as Listing;
    },
    meta: {
      refreshOn: [...defaultRefreshEvents("sessions.list"), ...(scope.sort === "cost" ? ["usage.changed"] : [])],
    },
    placeholderData: keepPreviousData,
    gcTime: 0,
  };
}

export function useListing(
  scope: ListFilter,
  openGroups: Record<SessionGroup, boolean>,
  offsets: GroupOffsets,
): { query: UseQueryResult<Listing>; listing?: Listing } {
  const query = useQuery(listingQuery(useGateway(), scope, openGroups, offsets));
  const patches = usePendingPatches();
  const listing = useMemo(() => query.data && patches.reduce(patchListing, query.data), [query.data, patches]);
  return { query, listing };
}
