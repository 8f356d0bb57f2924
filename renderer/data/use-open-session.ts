import { useQueryClient } from "@tanstack/react-query";
import { useMemo } from "react";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { useView } from "../state/view.ts";
import { findInListing, type Listing, patchSession } from "./listing.ts";
import { useGatewayQuery } from "./queries.ts";
import { usePendingPatches } from "./use-patch.ts";

interface OpenSession {
  key?: string;
  session?: SessionSummary;
  error: Error | null;
  retry(): unknown;
}

export function useOpenSession(): OpenSession {
  const key = useView((view) => view.key);
  const queries = useQueryClient();
  const patches = usePendingPatches();
  const query = useGatewayQuery("sessions.get", key ? { key } : undefined, {
    // The list's row stands in, so that the header is drawn in the frame of the click.
    placeholderData: () =>
      queries
        .getQueriesData<Listing>({ queryKey: ["listing"] })
        .map(([, listing]) => listing && findInListing(listing, key))
        .find(Boolean),
  });
  const { data, error, refetch } = query;
  const session = useMemo(() => data && patches.reduce(patchSession, data), [data, patches]);
  // Reading `isFetching` would draw the whole screen again, twice, at every refresh.
  return { key, session, error: error && !query.isFetching ? error : null, retry: refetch };
}
