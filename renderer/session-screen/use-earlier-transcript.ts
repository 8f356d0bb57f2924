import { useLayoutEffect } from "react";
import { useGatewayQuery } from "../data/queries.ts";
import { useView } from "../state/view.ts";

/**
 * The earlier transcript that is open, if one is; null until that is known. A search hit or a history item names
 * its transcript even when that is the current one, which must then be shown as current.
 */
export function useEarlierTranscriptId(key: string | undefined): string | undefined | null {
  const named = useView((view) => view.transcriptId);
  const { data, isPending } = useGatewayQuery("transcript.page", key && named ? { key, limit: 1 } : undefined, {
    gcTime: 0,
  });
  const isCurrent = named !== undefined && data?.transcriptId === named;
  useLayoutEffect(() => {
    if (isCurrent) useView.setState({ transcriptId: undefined });
  }, [isCurrent]);
  if (named && isPending) return null;
  return isCurrent ? undefined : named;
}
