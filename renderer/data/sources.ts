import { useMemo } from "react";
import type { SourceView } from "../../gateway/contract/sources.ts";
import { useGatewayPart, useGatewayQuery } from "./queries.ts";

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

function selectProgramNames(sources: SourceView[]): Record<string, string> {
  return Object.fromEntries(sources.slice(1).map(({ id, name }) => [id, name]));
}

/** By id. Unlike the programs themselves, it stays the same as their sessions come and go. */
export function useProgramNames(): Partial<Record<string, string>> {
  return useGatewayPart("sources.list", {}, selectProgramNames) ?? {};
}
