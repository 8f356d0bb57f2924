import { type ReactNode, useDeferredValue, useEffect, useState } from "react";
import { WATCH_LASTS_MS } from "../../gateway/contract/constants.ts";
import { useRemote } from "../data/connection.ts";
import { useHomeStatus } from "../data/home.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { homeName } from "../home/home-name.ts";
import { HomeNotices } from "../home/home-notices.tsx";
import { SampleNotice } from "../home/sample-notice.tsx";
import { useDraftsLoaded } from "../state/drafts.ts";
import { usePreferences } from "../state/preferences.ts";
import { useView } from "../state/view.ts";
import { useCleanupNotice } from "../storage/use-cleanup-notice.ts";
import { lazyPart } from "../ui/lazy-part.tsx";
import { Sidebar } from "./sidebar.tsx";
import { PANES } from "./splitter.tsx";

const SCREENS = {
  sessions: lazyPart(async () => (await import("../session-screen/session-screen.tsx")).SessionScreen),
  usage: lazyPart(async () => (await import("../usage/usage-screen.tsx")).UsageScreen),
  attention: lazyPart(async () => (await import("../attention/attention-screen.tsx")).AttentionScreen),
  storage: lazyPart(async () => (await import("../storage/storage-screen.tsx")).StorageScreen),
  automation: lazyPart(async () => (await import("../automation/automation-screen.tsx")).AutomationScreen),
  settings: lazyPart(async () => (await import("../settings/settings-screen.tsx")).SettingsScreen),
};
const Inspector = lazyPart(async () => (await import("../inspector/inspector.tsx")).Inspector);
const OpenClawBanner = lazyPart(async () => (await import("../openclaw/openclaw-banner.tsx")).OpenClawBanner);
const ProtectionBanner = lazyPart(async () => (await import("../protect/protection-banner.tsx")).ProtectionBanner);
const AttentionWatch = lazyPart(async () => (await import("../attention/attention-watch.tsx")).AttentionWatch);
const Palette = lazyPart(async () => (await import("../search/palette.tsx")).Palette);
const LifecycleCommands = lazyPart(async () => (await import("../lifecycle/lifecycle-commands.tsx")).LifecycleCommands);
const WorkspaceCommands = lazyPart(async () => (await import("./workspace-commands.tsx")).WorkspaceCommands);

/** Keeps the gateway watching the open session's file, whatever other windows open meanwhile. */
function useWatch(key: string | undefined): void {
  useGatewayQuery("home.watch", key ? { key } : undefined, {
    refreshOn: ["home.changed"],
    refetchInterval: WATCH_LASTS_MS / 6,
    refetchIntervalInBackground: true,
    refetchOnWindowFocus: "always",
    notifyOnChangeProps: [],
  });
}

/** The three panes of an open home. Only the session list is in the first bundle; the rest follows it. */
export function Workspace({ isSample }: { isSample: boolean }): ReactNode {
  const remote = useRemote();
  const home = useHomeStatus();
  const draftsLoaded = useDraftsLoaded();
  const [isListPainted, setListPainted] = useState(false);
  const ready = useDeferredValue(isListPainted) && draftsLoaded && home !== undefined;
  const screen = useView((view) => view.screen);
  const key = useView((view) => view.key);
  const previewing = useView((view) => view.preview !== undefined);
  const { sidebarOpen, sidebarWidth, inspectorOpen, inspectorWidth } = usePreferences();
  const showsInspector = ready && screen === "sessions" && key !== undefined && (inspectorOpen || previewing);
  useCleanupNotice();
  useWatch(ready ? key : undefined);
  const Screen = SCREENS[screen];

  const name = home && homeName(home, remote);
  useEffect(() => {
    document.title = name ? `${name} – Tidemark` : "Tidemark";
  }, [name]);

  const columns = [
    sidebarOpen ? `minmax(${PANES.sidebarWidth.least}px, ${sidebarWidth}px)` : "",
    // In a narrow or zoomed window, the side panes shrink first and then this one.
    `minmax(min(460px, 100vw - ${PANES.sidebarWidth.least + PANES.inspectorWidth.least}px), 1fr)`,
    showsInspector ? `minmax(${PANES.inspectorWidth.least}px, ${inspectorWidth}px)` : "",
  ];
  return (
    <div className="flex h-full flex-col">
      {ready && <OpenClawBanner />}
      {ready && <ProtectionBanner />}
      {isSample && <SampleNotice />}
      <HomeNotices />
      <div className="grid min-h-0 flex-1 grid-rows-1" style={{ gridTemplateColumns: columns.join(" ") }}>
        <Sidebar hidden={!sidebarOpen} onListPainted={setListPainted} />
        <main data-pane className="@container flex min-w-0 flex-col">
          {ready && <Screen />}
        </main>
        {showsInspector && <Inspector />}
      </div>
      {ready && (
        <>
          <WorkspaceCommands />
          <LifecycleCommands />
          <Palette />
          <AttentionWatch />
        </>
      )}
    </div>
  );
}
