import { createContext, use, useEffect, useEffectEvent } from "react";
import type { DesktopClient } from "../../gateway/contract/desktop.ts";
import type { GatewayClient, GatewayEvent } from "../../gateway/contract/gateway.ts";

/** A gateway reached over the network. */
export interface Remote {
  host: string;
  connection: "connected" | "reconnecting" | "unauthorised";
}

export interface Connection {
  gateway: GatewayClient;
  /** Absent in a browser. */
  desktop?: DesktopClient;
}

export const ConnectionContext = createContext<Connection | null>(null);
export const RemoteContext = createContext<Remote | undefined>(undefined);

export function useRemote(): Remote | undefined {
  return use(RemoteContext);
}

function useConnection(): Connection {
  const connection = use(ConnectionContext);
  if (!connection) throw new Error("The page has no connection to a gateway.");
  return connection;
}

/** A call that needs the user's trust asks for it and is then made again. */
export function useGateway(): GatewayClient {
  return useConnection().gateway;
}

export function useDesktop(): DesktopClient | undefined {
  return useConnection().desktop;
}

export function useGatewayEvent<Type extends GatewayEvent["type"]>(
  type: Type,
  listener: (event: Extract<GatewayEvent, { type: Type }>) => void,
): void {
  const gateway = useGateway();
  const onEvent = useEffectEvent((event: GatewayEvent) => {
    if (event.type === type) listener(event as Extract<GatewayEvent, { type: Type }>);
  });
  useEffect(() => gateway.subscribe((event) => onEvent(event)), [gateway]);
}
