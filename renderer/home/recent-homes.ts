import { skipToken, useQuery } from "@tanstack/react-query";
import type { RecentHome } from "../../gateway/contract/desktop.ts";
import { useDesktop } from "../data/connection.ts";

export function useRecentHomes(): RecentHome[] {
  const desktop = useDesktop();
  const queryFn = desktop ? () => desktop.call("recentHomes", {}) : skipToken;
  return useQuery({ queryKey: ["recentHomes"], queryFn, staleTime: 0 }).data ?? [];
}
