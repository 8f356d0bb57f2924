import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { Result } from "../../gateway/contract/gateway.ts";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import { useGateway } from "../data/connection.ts";
import { defaultRefreshEvents } from "../data/refresh.ts";

const STEP = 60;
const MOST_EXPANDED = 1000;

export type TreeSlice = Result<"transcript.tree"> & { offset: number; reveal?: string };

interface LoadedTree {
  query: UseQueryResult<TreeSlice>;
  folded: boolean;
  showFrom(row: number): void;
  expand(id: string): void;
  foldAll(): void;
}

/** The rows of the tree near those in view. */
export function useTree(address: TranscriptAddress, reveal: string | undefined): LoadedTree {
  const gateway = useGateway();
  const [expanded, setExpanded] = useState<string[]>([]);
  const [offset, setOffset] = useState(0);
  const params = { ...address, expanded, reveal, offset, limit: 4 * STEP };
  const query = useQuery({
    queryKey: ["tree", params],
    queryFn: async () => ({ ...(await gateway.call("transcript.tree", params)), offset, reveal }),
    meta: { refreshOn: defaultRefreshEvents("transcript.tree") },
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return {
    query,
    folded: expanded.length === 0,
    showFrom: (row) => setOffset(Math.max(0, Math.floor(row / STEP) - 1) * STEP),
    expand: (id) => setExpanded([...expanded, id].slice(-MOST_EXPANDED)),
    foldAll: () => setExpanded([]),
  };
}
