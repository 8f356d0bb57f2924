import type { UseQueryResult } from "@tanstack/react-query";
import type { Attention } from "../../gateway/contract/attention.ts";
import { useGatewayQuery } from "../data/queries.ts";

/** The first question sets the gateway looking, so parts of the first paint only listen, with `asks` false. */
export function useAttention(asks = true): UseQueryResult<Attention> {
  return useGatewayQuery("attention.list", {}, { enabled: asks, refreshOn: ["attention.changed"] });
}
