import { useMemo } from "react";
import type { SourceView } from "../../gateway/contract/sources.ts";
import { useGatewayQuery } from "./queries.ts";

const NONE: SourceView[] = [];

/** The open home, and then the other programs. Empty until they are known. */
export function useSources(): SourceView[] {
  return useGatewayQuery("sources.list", {}).data ?? NONE;
}

/** The programs beside the home, whether found and switched on or not. */
export function usePrograms(): SourceView[] {
  const sources = useSources();
  return useMemo(() => sources.slice(1), [sources]);
}
