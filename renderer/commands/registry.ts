import { useEffectEvent, useLayoutEffect } from "react";
import { create } from "zustand";
import { type MenuCommand, menuShortcuts } from "../../gateway/contract/desktop.ts";
import { useView } from "../state/view.ts";
import { showError, showToast } from "../ui/toast.tsx";

export type CommandGroup = "Session" | "Go to" | "View" | "General";

export interface Command {
  /** A native menu item's id makes that item run it, and gives it the item's shortcut. */
  id: MenuCommand | (string & {});
  title: string;
  group: CommandGroup;
  shortcut?: string;
  /** Why it cannot run now. */
  unavailable?: string;
  run(): unknown;
}

const useRegistry = create<Record<string, Command>>(() => ({}));

export function useCommands(): Command[] {
  return Object.values(useRegistry());
}

export function listCommands(): Command[] {
  return Object.values(useRegistry.getState());
}

export function getShortcut(id: string): string | undefined {
  return useRegistry.getState()[id]?.shortcut ?? menuShortcuts[id as MenuCommand];
}

const LOADING_MS = 2000;

/** The native menu is ready before the code that offers its commands has loaded. */
function waitForCommand(id: string): Promise<Command | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(finish, LOADING_MS);
    const unsubscribe = useRegistry.subscribe((commands) => commands[id] && finish());
    function finish(): void {
      clearTimeout(timer);
      unsubscribe();
      resolve(useRegistry.getState()[id]);
    }
  });
}

export async function runCommand(id: Command["id"]): Promise<void> {
  const mayBeLoading = useView.getState().screen === "sessions";
  const command = useRegistry.getState()[id] ?? (mayBeLoading ? await waitForCommand(id) : undefined);
  try {
    if (!command) showToast("That works on a session's current conversation. Open one first.");
    else if (command.unavailable) showToast(command.unavailable);
    else await command.run();
  } catch (error) {
    showError(error);
  }
}

/** Offers a command to the keyboard, the native menu, the palette and the shortcut sheet while the caller is mounted. */
export function useCommand(command: Command | undefined): void {
  const run = useEffectEvent(() => command?.run());
  const { id, title, group, unavailable, shortcut = menuShortcuts[id as MenuCommand] } = command ?? {};
  // Before the paint, so that a command is never behind the button that the user sees.
  useLayoutEffect(() => {
    if (!id || !title || !group) return;
    useRegistry.setState({ [id]: { id, title, group, shortcut, unavailable, run: () => run() } });
    return () => useRegistry.setState(({ [id]: _removed, ...rest }) => rest, true);
  }, [id, title, group, shortcut, unavailable]);
}
