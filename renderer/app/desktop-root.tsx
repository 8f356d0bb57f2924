import { type ReactNode, useDeferredValue } from "react";
import { useStore } from "zustand";
import { DropTarget } from "../home/drop-target.tsx";
import { useTheme } from "../theme/use-theme.ts";
import { lazyPart } from "../ui/lazy-part.tsx";
import type { DesktopApp } from "./follow-desktop.ts";
import { Providers } from "./providers.tsx";
import { Workspace } from "./workspace.tsx";

const Welcome = lazyPart(async () => (await import("../home/welcome.tsx")).Welcome);
const AppCommands = lazyPart(async () => (await import("./app-commands.tsx")).AppCommands);

export function DesktopRoot({ app: { state, ...app } }: { app: DesktopApp }): ReactNode {
  const { snapshot, mayDraw } = useStore(state);
  useTheme(app.desktop);
  // Deferred, so that the window is drawn in slices.
  const isDue = useDeferredValue(snapshot !== undefined && mayDraw);
  if (!snapshot || !isDue) return null;

  const remote =
    snapshot.status === "remote"
      ? { host: new URL(snapshot.remote.url).host, connection: snapshot.connection }
      : undefined;
  const isSample = snapshot.status === "local" && snapshot.isSample;
  return (
    <Providers key={snapshot.generation} {...app} remote={remote}>
      {snapshot.status === "no-home" || snapshot.status === "failed" ? (
        <Welcome failure={snapshot.status === "failed" ? snapshot : undefined} />
      ) : (
        <Workspace isSample={isSample} />
      )}
      <AppCommands isSample={isSample} />
      <DropTarget />
    </Providers>
  );
}
