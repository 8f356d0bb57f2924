import { useEffect } from "react";
import { matchesShortcut } from "../ui/shortcut.ts";
import { listCommands, runCommand } from "./registry.ts";

function onKeyDown(event: KeyboardEvent): void {
  if (event.defaultPrevented || event.isComposing) return;
  const command = listCommands().find(({ shortcut }) => shortcut && matchesShortcut(event, shortcut));
  if (!command) return;
  event.preventDefault();
  // What lies behind a dialog is not to be changed from inside it.
  if (!document.querySelector("[role=dialog]")) void runCommand(command.id);
}

export function useShortcuts(): void {
  useEffect(() => {
    window.addEventListener("keydown", onKeyDown);
    return () => window.removeEventListener("keydown", onKeyDown);
  }, []);
}
