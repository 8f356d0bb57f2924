import type { ReactNode } from "react";
import { SAMPLE_QUERY } from "../../gateway/contract/frames.ts";
import { useCommand } from "../commands/registry.ts";
import { ShortcutSheet } from "../commands/shortcut-sheet.tsx";
import { useDesktop, useGateway } from "../data/connection.ts";
import { pickAndUploadTranscript, pickTranscript } from "../home/import-file.ts";
import { type Theme, usePreferences } from "../state/preferences.ts";
import { openDialog } from "../ui/dialog-host.tsx";
import { lazyPart } from "../ui/lazy-part.tsx";

const ConnectDialog = lazyPart(async () => (await import("../openclaw/connect-dialog.tsx")).ConnectDialog);

function useThemeCommand(theme: Theme, title: string): void {
  useCommand({ id: `theme-${theme}`, title, group: "View", run: () => usePreferences.setState({ theme }) });
}

/** The commands that need no open home. */
export function AppCommands({ isSample }: { isSample: boolean }): ReactNode {
  const desktop = useDesktop();
  const gateway = useGateway();
  const group = "General";
  useCommand(
    desktop && {
      id: "openHome",
      title: "Open a data folder…",
      group,
      shortcut: "CmdOrCtrl+O",
      run: () => desktop.call("openHome", {}),
    },
  );
  useCommand({
    id: "openSample",
    title: "Try a sample",
    group,
    run: () => (desktop ? desktop.call("openSample", {}) : location.assign(SAMPLE_QUERY)),
  });
  useCommand(
    isSample
      ? {
          id: "leaveSample",
          title: "Leave the sample",
          group,
          run: () => (desktop ? desktop.call("leaveSample", {}) : location.assign(location.pathname)),
        }
      : undefined,
  );
  useCommand({
    id: "importTranscript",
    title: "Import a transcript…",
    group,
    run: () => (desktop ? pickTranscript(desktop) : pickAndUploadTranscript(gateway)),
  });
  useCommand(
    desktop && {
      id: "connectRemote",
      title: "Connect to a server…",
      group,
      run: () => openDialog((close) => <ConnectDialog onClose={close} />),
    },
  );
  useCommand({
    id: "shortcuts",
    title: "Keyboard shortcuts",
    group: "View",
    run: () => openDialog((close) => <ShortcutSheet onClose={close} />),
  });
  useThemeCommand("light", "Use the light theme");
  useThemeCommand("dark", "Use the dark theme");
  useThemeCommand("system", "Use the system's theme");
  return null;
}
