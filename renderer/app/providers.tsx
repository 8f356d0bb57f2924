import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { Tooltip } from "radix-ui";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import { useShortcuts } from "../commands/use-shortcuts.ts";
import { type Connection, ConnectionContext, type Remote, RemoteContext } from "../data/connection.ts";
import { createRefresher } from "../data/refresh.ts";
import { askingForTrust } from "../data/trust.ts";
import { DialogHost } from "../ui/dialog-host.tsx";
import { Boundary } from "../ui/states.tsx";
import { Toasts } from "../ui/toast.tsx";

function createQueryClient(): QueryClient {
  // Events say when data is stale, and the gateway is there whether or not the internet is.
  return new QueryClient({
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
}

interface ProvidersProps extends Connection {
  remote?: Remote;
  children: ReactNode;
}

/** Everything that belongs to one gateway. Give it a new key when another takes over. */
export function Providers({ gateway, desktop, remote, children }: ProvidersProps): ReactNode {
  const reconnecting = remote?.connection === "reconnecting";
  const [queries] = useState(createQueryClient);
  const connection = useMemo(() => ({ gateway: askingForTrust(gateway), desktop }), [gateway, desktop]);
  useShortcuts();
  useEffect(() => gateway.subscribe(createRefresher(queries)), [gateway, queries]);
  useEffect(() => {
    // Events were missed meanwhile.
    if (reconnecting) return () => void queries.invalidateQueries();
  }, [reconnecting, queries]);

  return (
    <ConnectionContext value={connection}>
      <RemoteContext value={remote}>
        <QueryClientProvider client={queries}>
          <Tooltip.Provider delayDuration={450} disableHoverableContent>
            <Boundary>{children}</Boundary>
            <DialogHost />
            <Toasts />
          </Tooltip.Provider>
        </QueryClientProvider>
      </RemoteContext>
    </ConnectionContext>
  );
}
