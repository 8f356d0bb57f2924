import { notifyManager, QueryClient } from "@tanstack/react-query";
import type { GatewayClient } from "../../gateway/contract/gateway.ts";
import { createRefresher } from "./refresh.ts";

/** The cache of what a gateway has said, kept current by its events. */
export function createQueryClient(gateway: GatewayClient): QueryClient {
  // A timer, which is the default, could put a pin on screen a frame late.
  notifyManager.setScheduler(queueMicrotask);
  // Events say when data is stale, and the gateway is there whether or not the internet is.
  const queries = new QueryClient({
    defaultOptions: {
      queries: {
        staleTime: Infinity,
        gcTime: 30_000,
        retry: false,
        networkMode: "always",
        refetchOnWindowFocus: false,
      },
      mutations: { networkMode: "always", gcTime: 30_000 },
    },
  });
  gateway.subscribe(createRefresher(queries));
  return queries;
}
