import { type ReactNode, useEffect, useState } from "react";
import type { DesktopEvent, DesktopSnapshot } from "../../gateway/contract/desktop.ts";
import { runCommand } from "../commands/registry.ts";
import type { Connection } from "../data/connection.ts";
import { DropTarget } from "../home/drop-target.tsx";
import { importFile } from "../home/import-file.ts";
import { openPlace, resetView } from "../state/view.ts";
import { useTheme } from "../theme/use-theme.ts";
import { lazyPart } from "../ui/lazy-part.tsx";
import { showError } from "../ui/toast.tsx";
import { Providers } from "./providers.tsx";
import { Workspace } from "./workspace.tsx";

const Welcome = lazyPart(async () => (await import("../home/welcome.tsx")).Welcome);
const AppCommands = lazyPart(async () => (await import("./app-commands.tsx")).AppCommands);

function useDesktopSnapshot({ gateway, desktop }: Required<Connection>): DesktopSnapshot | undefined {
  const [snapshot, setSnapshot] = useState<DesktopSnapshot>();
  useEffect(() => {
    let generation: number | undefined;
    function adopt(next: DesktopSnapshot): void {
      if (generation !== undefined && next.generation < generation) return;
      if (generation !== undefined && next.generation > generation) resetView();
      generation = next.generation;
      setSnapshot(next);
    }
    function onEvent(event: DesktopEvent): void {
      if (event.type === "state") adopt(event.state);
      else if (event.type === "menu") void runCommand(event.command);
      else if (event.type === "importFile") importFile(gateway, event.path).catch(showError);
      else openPlace({ key: event.key });
    }
    desktop.call("state", {}).then(adopt, showError);
    return desktop.subscribe(onEvent);
  }, [gateway, desktop]);
  return snapshot;
}

export function DesktopRoot(connection: Required<Connection>): ReactNode {
  const snapshot = useDesktopSnapshot(connection);
  useTheme(connection.desktop);
  if (!snapshot) return null;

  const remote =
    snapshot.status === "remote"
      ? { host: new URL(snapshot.remote.url).host, connection: snapshot.connection }
      : undefined;
  return (
    <Providers key={snapshot.generation} {...connection} remote={remote}>
      {snapshot.status === "no-home" || snapshot.status === "failed" ? (
        <Welcome failure={snapshot.status === "failed" ? snapshot : undefined} />
      ) : (
        <Workspace />
      )}
      <AppCommands />
      <DropTarget desktop={connection.desktop} />
    </Providers>
  );
}
