import type { OpenClawStatus } from "../../gateway/contract/openclaw.ts";
import { useGatewayQuery } from "../data/queries.ts";

export function useOpenClawStatus(): OpenClawStatus | undefined {
  return useGatewayQuery("openclaw.status", {}, { refreshOn: ["home.changed"] }).data;
}
