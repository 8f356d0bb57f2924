import { useLayoutEffect } from "react";
import { useGatewayQuery } from "../data/queries.ts";
import { useView } from "../state/view.ts";

/**
 * The earlier transcript that is open, if one is. A search hit or a history item names its transcript even when
 * that is the current one, which must then be shown as current.
 */
export function useEarlierTranscriptId(key: string): string | undefined {
  const named = useView((view) => view.transcriptId);
  const { data } = useGatewayQuery("transcript.page", named ? { key, limit: 1 } : undefined, { gcTime: 0 });
  const isCurrent = named !== undefined && data?.transcriptId === named;
  useLayoutEffect(() => {
    if (isCurrent) useView.setState({ transcriptId: undefined });
  }, [isCurrent]);
  return named;
}
