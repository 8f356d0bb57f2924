import {
  Bot,
  FileInput,
  Folder,
  FolderOpen,
  FolderSearch,
  House,
  Keyboard,
  LogOut,
  Plug,
  Sparkles,
} from "lucide-react";
import type { ReactNode } from "react";
import { formatCount } from "../../gateway/shared/format-number.ts";
import { getShortcut, runCommand, useCommands } from "../commands/registry.ts";
import { useDesktop, useRemote } from "../data/connection.ts";
import { useHomeStatus } from "../data/home.ts";
import { useSources } from "../data/sources.ts";
import { useOpenClawHomeActions } from "../openclaw/home-actions.tsx";
import { showSettings } from "../settings/section.ts";
import { type MenuAction, MenuItems } from "../ui/menu.tsx";
import { folderName, homeName } from "./home-name.ts";
import { useRecentHomes } from "./recent-homes.ts";

const MOST_RECENT = 5;

function command(id: string): Pick<MenuAction, "shortcut" | "run"> {
  return { shortcut: getShortcut(id), run: () => runCommand(id) };
}

export function HomeMenu(): ReactNode {
  const remote = useRemote();
  const desktop = useDesktop();
  const home = useHomeStatus();
  const { connection, deleted } = useOpenClawHomeActions();
  const found = useSources()[0]?.found ?? true;
  const isSample = useCommands().some(({ id }) => id === "leaveSample");
  const others = useRecentHomes().filter((path) => remote || path !== home?.path);
  const sessionCount = home?.agents.reduce((sum, agent) => sum + agent.sessionCount, 0) ?? 0;
  return (
    <>
      {home && (
        <div className="px-2 py-1 text-xs text-faint">
          <p className="truncate text-base font-medium text-ink">{homeName(home, remote)}</p>
          <p className="wrap-anywhere">{home.path}</p>
          {!found && <p>Made when you first start or continue a session</p>}
          <p>
            {formatCount(sessionCount, "session")} · {formatCount(home.agents.length, "agent")} ·{" "}
            {remote ? `through ${remote.host}` : "on this computer"}
          </p>
        </div>
      )}
      <MenuItems
        actions={[connection, deleted, { title: "Other agents…", icon: Bot, run: () => showSettings("Agents") }]}
      />
      {desktop && (
        <MenuItems
          label="Recent"
          actions={others.slice(0, MOST_RECENT).map((path) => ({
            title: folderName(path),
            detail: path,
            icon: Folder,
            run: () => desktop.call("openHome", { path }),
          }))}
        />
      )}
      <MenuItems
        actions={[
          desktop && { title: "Open a data folder…", icon: FolderOpen, ...command("openHome") },
          desktop && { title: "Open Tidemark's data folder", icon: House, run: () => desktop.call("openOwnHome", {}) },
          desktop && { title: "Connect to a server…", icon: Plug, ...command("connectRemote") },
          isSample
            ? { title: "Leave the sample", icon: LogOut, ...command("leaveSample") }
            : { title: "Try a sample", icon: Sparkles, ...command("openSample") },
        ]}
      />
      <MenuItems
        actions={[
          {
            title: "Import a transcript…",
            icon: FileInput,
            unavailable: home?.unavailable.import,
            ...command("importTranscript"),
          },
          desktop &&
            home &&
            found &&
            !remote && {
              title: "Reveal in folder",
              icon: FolderSearch,
              run: () => desktop.call("reveal", { path: home.path }),
            },
        ]}
      />
      <MenuItems actions={[{ title: "Keyboard shortcuts", icon: Keyboard, ...command("shortcuts") }]} />
    </>
  );
}
