import { clsx } from "clsx";
import { CalendarClock, ChartColumn, HardDrive, Search, Settings, SquarePen } from "lucide-react";
import { type ReactNode, useDeferredValue } from "react";
import { AttentionButton } from "../attention/marks.tsx";
import { getShortcut, runCommand } from "../commands/registry.ts";
import { useActivities, useUnavailable } from "../data/home.ts";
import { HomeSwitcher } from "../home/home-switcher.tsx";
import { SessionBrowser } from "../session-list/session-browser.tsx";
import { showScreen, useView } from "../state/view.ts";
import { Button, type ButtonProps, IconButton } from "../ui/button.tsx";
import { Progress } from "../ui/progress.tsx";
import { usePainted } from "../ui/use-painted.ts";
import { Splitter } from "./splitter.tsx";

const SCREENS = [
  { id: "usage", label: "Usage", icon: ChartColumn },
  { id: "automation", label: "Automation", icon: CalendarClock },
  { id: "storage", label: "Storage", icon: HardDrive },
  { id: "settings", label: "Settings", icon: Settings },
] as const;

function commandProps(id: string): ButtonProps {
  return { shortcut: getShortcut(id), onClick: () => runCommand(id) };
}

/** Work that belongs to no session; a session's own shows on its row. */
function BackgroundWork(): ReactNode {
  return useActivities()
    .filter(({ key }) => !key)
    .map(({ id, phase, done, total }) => (
      <div key={id} className="flex animate-appear-late items-center gap-3 px-4 py-1.5 text-xs text-faint">
        <span className="truncate">{phase}</span>
        <Progress label={phase} done={done} total={total} className="min-w-10 flex-1" />
      </div>
    ));
}

function TopButtons(): ReactNode {
  return (
    <>
      <AttentionButton />
      <IconButton icon={Search} label="Search everything" {...commandProps("search")} />
      <IconButton
        icon={SquarePen}
        label="New session"
        unavailable={useUnavailable("reset")}
        {...commandProps("newSession")}
      />
    </>
  );
}

function ScreenButtons(): ReactNode {
  const screen = useView((view) => view.screen);
  return SCREENS.map(({ id, label, icon }) => (
    <Button
      key={id}
      variant="ghost"
      size="small"
      icon={icon}
      tooltip={label}
      shortcut={getShortcut(id)}
      aria-label={label}
      aria-pressed={screen === id}
      className="px-1.5! font-normal! first:me-auto"
      onClick={() => showScreen(screen === id ? "sessions" : id)}
    >
      <span className={clsx("-ms-0.5", id === "usage" ? "@max-[11rem]:hidden" : "@max-[20rem]:hidden")}>{label}</span>
    </Button>
  ));
}

interface SidebarProps {
  hidden: boolean;
  onListPainted(isPainted: boolean): void;
}

export function Sidebar({ hidden, onListPainted }: SidebarProps): ReactNode {
  // The buttons follow the list, which they would otherwise hold up.
  const hasButtons = useDeferredValue(usePainted(true));
  return (
    <nav
      aria-label="Sidebar"
      hidden={hidden}
      data-pane
      className="relative flex min-w-0 flex-col border-e bg-panel select-none"
    >
      <div className="flex h-11 shrink-0 items-center px-2">
        <HomeSwitcher />
        {hasButtons && <TopButtons />}
      </div>
      <SessionBrowser onPainted={onListPainted} />
      <BackgroundWork />
      <div className="@container flex h-10 shrink-0 items-center gap-0.5 border-t px-2">
        {hasButtons && <ScreenButtons />}
      </div>
      <Splitter pane="sidebarWidth" />
    </nav>
  );
}
