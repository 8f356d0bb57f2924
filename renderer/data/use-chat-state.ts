import { type UseQueryResult, useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import type { ChatEvent, ChatState } from "../../gateway/contract/chat.ts";
import type { GatewayClient } from "../../gateway/contract/gateway.ts";
import { applyChatEvent } from "./chat-state.ts";
import { useGateway } from "./connection.ts";
import { gatewayQuery } from "./queries.ts";

function onChatEvent(gateway: GatewayClient, key: string, listener: (event: ChatEvent) => void): () => void {
  return gateway.subscribe((event) => {
    if ((event.type === "chat.state" || event.type === "chat.delta") && event.key === key) listener(event);
  });
}

/** Events that overtake the answer are applied to it, so no streamed word is lost. */
async function fetchState(gateway: GatewayClient, key: string): Promise<ChatState> {
  const meanwhile: ChatEvent[] = [];
  const stop = onChatEvent(gateway, key, (event) => meanwhile.push(event));
  const state = await gateway.call("chat.state", { key }).finally(stop);
  return meanwhile.reduce(applyChatEvent, state);
}

/** A part of a session's live state. Select little: the whole changes with every streamed word. */
export function useChatState<Part>(key: string, select: (state: ChatState) => Part): UseQueryResult<Part> {
  const gateway = useGateway();
  const queries = useQueryClient();
  useEffect(
    () =>
      onChatEvent(gateway, key, (event) => {
        queries.setQueryData<ChatState>(["chat.state", { key }], (state) => state && applyChatEvent(state, event));
      }),
    [gateway, queries, key],
  );
  const { queryKey, meta } = gatewayQuery(
    gateway,
    "chat.state",
    { key },
    { refreshOn: ["home.changed", "models.changed", "sessions.changed"] },
  );
  // With nobody listening, a cached state would miss events.
  return useQuery({ queryKey, meta, select, queryFn: () => fetchState(gateway, key), gcTime: 0, staleTime: 0 });
}
