import type { UseQueryResult } from "@tanstack/react-query";
import type { ProviderView } from "../../gateway/contract/models.ts";
import { useGatewayQuery } from "../data/queries.ts";
import type { EventType } from "../data/refresh.ts";

export const USUAL_PROVIDERS = ["anthropic", "openai", "google", "openrouter"];

export const MODEL_EVENTS: { refreshOn: EventType[] } = { refreshOn: ["home.changed", "models.changed"] };

export function useProviders(): UseQueryResult<ProviderView[]> {
  return useGatewayQuery("models.providers", {}, MODEL_EVENTS);
}

export function lacksKey(provider: ProviderView | undefined): boolean {
  return provider?.needsKey === true && provider.key === "none";
}
