import { type FormEvent, type ReactNode, useCallback, useEffect, useState, useSyncExternalStore } from "react";
import { messageOf } from "../../gateway/contract/errors.ts";
import { SAMPLE_QUERY } from "../../gateway/contract/frames.ts";
import { connectWebSocket, type RemoteGateway, tokenInAddress } from "../../gateway/shared/websocket-client.ts";
import { createQueryClient } from "../data/query-client.ts";
import { DropTarget } from "../home/drop-target.tsx";
import { useTheme } from "../theme/use-theme.ts";
import { Field, TextField } from "../ui/fields.tsx";
import { Logo } from "../ui/logo.tsx";
import { LoadingState } from "../ui/states.tsx";
import { AppCommands } from "./app-commands.tsx";
import { Providers } from "./providers.tsx";
import { Workspace } from "./workspace.tsx";

/** Moves the token out of the address, where history and a shared screen would show it. */
function takeToken(): string | undefined {
  const token = tokenInAddress(location.href);
  if (token) history.replaceState(null, "", location.pathname + location.search);
  return token ?? sessionStorage.getItem("token") ?? undefined;
}

function TokenForm({ error, onSubmit }: { error?: string; onSubmit(token: string): void }): ReactNode {
  function submit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    onSubmit(String(new FormData(event.currentTarget).get("token")).trim());
  }
  return (
    <main className="grid h-full place-items-center bg-panel">
      <form onSubmit={submit} className="flex w-88 flex-col gap-4">
        <Logo className="size-12" />
        <h1 className="text-xl font-semibold">Connect to Tidemark</h1>
        <Field label="Token" error={error} hint="It ends the address that tidemark serve printed.">
          <TextField name="token" type="password" autoComplete="off" required autoFocus />
        </Field>
        <button type="submit" className="h-8 rounded-md bg-accent font-medium text-on-accent outline-offset-1">
          Connect
        </button>
      </form>
    </main>
  );
}

function Connected({ gateway, onToken }: { gateway: RemoteGateway; onToken(token: string): void }): ReactNode {
  const state = useSyncExternalStore(gateway.onState, gateway.state);

  const [queries] = useState(() => createQueryClient(gateway));
  if (state === "unauthorised") return <TokenForm error="The server no longer takes that token." onSubmit={onToken} />;
  const isSample = location.search === SAMPLE_QUERY;
  return (
    <Providers
      gateway={gateway}
      queries={queries}
      remote={{ host: location.host, connection: state === "connected" ? state : "reconnecting" }}
    >
      <Workspace isSample={isSample} />
      <AppCommands isSample={isSample} />
      <DropTarget />
    </Providers>
  );
}

/** The same window in a browser, served by `tidemark serve`. */
export function BrowserRoot(): ReactNode {
  const [outcome, setOutcome] = useState<{ gateway?: RemoteGateway; error?: string }>();
  useTheme();

  const connect = useCallback(async (token: string | undefined) => {
    if (!token) return setOutcome({});
    setOutcome(undefined);
    try {
      setOutcome({ gateway: await connectWebSocket({ url: location.href, token }) });
      sessionStorage.setItem("token", token);
    } catch (error) {
      setOutcome({ error: messageOf(error) });
    }
  }, []);

  useEffect(() => {
    void connect(takeToken());
    // A browser does not load the page again for an address that differs only in its token.
    const reload = (): void => location.reload();
    window.addEventListener("hashchange", reload);
    return () => window.removeEventListener("hashchange", reload);
  }, [connect]);

  if (!outcome) return <LoadingState label="Connecting" />;
  if (!outcome.gateway) return <TokenForm error={outcome.error} onSubmit={connect} />;
  return <Connected gateway={outcome.gateway} onToken={connect} />;
}
