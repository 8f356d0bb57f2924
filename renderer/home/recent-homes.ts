import { skipToken, useQuery } from "@tanstack/react-query";

import { useDesktop } from "../data/connection.ts";

export function useRecentHomes(): string[] {
  const desktop = useDesktop();
  const queryFn = desktop ? () => desktop.call("recentHomes", {}) : skipToken;
  return useQuery({ queryKey: ["recentHomes"], queryFn, staleTime: 0 }).data ?? [];
}
