import { type QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { Tooltip } from "radix-ui";
import { type ReactNode, useEffect, useMemo } from "react";
import { useShortcuts } from "../commands/use-shortcuts.ts";
import { type Connection, ConnectionContext, type Remote, RemoteContext } from "../data/connection.ts";

import { askingForTrust } from "../data/trust.ts";
import { ERROR_PARTS } from "../errors/error-parts.ts";
import { DialogHost } from "../ui/dialog-host.tsx";
import { ErrorPartsContext } from "../ui/error-notice.tsx";
import { Boundary } from "../ui/states.tsx";
import { Toasts } from "../ui/toast.tsx";

interface ProvidersProps extends Connection {
  queries: QueryClient;
  remote?: Remote;
  children: ReactNode;
}

/** Everything that belongs to one gateway. Give it a new key when another takes over. */
export function Providers({ gateway, desktop, queries, remote, children }: ProvidersProps): ReactNode {
  const reconnecting = remote?.connection === "reconnecting";

  const connection = useMemo(() => ({ gateway: askingForTrust(gateway), desktop }), [gateway, desktop]);
  useShortcuts();

  useEffect(() => {
    // Events were missed meanwhile.
    if (reconnecting) return () => void queries.invalidateQueries();
  }, [reconnecting, queries]);

  return (
    <ConnectionContext value={connection}>
      <RemoteContext value={remote}>
        <QueryClientProvider client={queries}>
          <Tooltip.Provider delayDuration={450} disableHoverableContent>
            <ErrorPartsContext value={ERROR_PARTS}>
              <Boundary>{children}</Boundary>
              <DialogHost />
              <Toasts />
            </ErrorPartsContext>
          </Tooltip.Provider>
        </QueryClientProvider>
      </RemoteContext>
    </ConnectionContext>
  );
}
