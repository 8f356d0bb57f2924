import { keepPreviousData, type UseQueryResult, useQueryClient } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import type { TranscriptPage } from "../../gateway/contract/transcript.ts";
import { useGateway } from "../data/connection.ts";
import { gatewayQuery, useGatewayQuery } from "../data/queries.ts";
import { useView } from "../state/view.ts";

/** The part of a branch that is loaded: its last entries, or those around one. */
export interface PageRange {
  around?: string;
  leafId?: string;
  limit: number;
}

export const FIRST_TAIL: PageRange = { limit: 60 };
export const LONG_TAIL: PageRange = { limit: 240 };

export function rangeAround(entryId: string, leafId?: string): PageRange {
  return { around: entryId, leafId, limit: LONG_TAIL.limit };
}

/**
 * One request always describes all that is on screen, and scrolling moves it along. So memory stays flat in a
 * transcript of any length, and after a change a single read brings every row up to date.
 */
export function useTranscriptPage(
  address: TranscriptAddress,
  entryId: string | undefined,
): { query: UseQueryResult<TranscriptPage>; range: PageRange; setRange(range: PageRange): void } {
  const [range, setRange] = useState(entryId ? rangeAround(entryId) : FIRST_TAIL);
  const query = useGatewayQuery(
    "transcript.page",
    { ...address, ...range },
    { placeholderData: keepPreviousData, ...(range !== FIRST_TAIL && { gcTime: 0 }) },
  );
  return { query, range, setRange };
}

/** Asks for a session's last entries the moment that it is chosen: they are read while its screen is drawn, and first. */
export function useEarlyTail(): void {
  const gateway = useGateway();
  const queries = useQueryClient();
  useEffect(
    () =>
      useView.subscribe(({ key, transcriptId, entryId }, before) => {
        if (!key || key === before.key || transcriptId || entryId) return;
        void queries.prefetchQuery(gatewayQuery(gateway, "transcript.page", { key, ...FIRST_TAIL }));
      }),
    [gateway, queries],
  );
}
