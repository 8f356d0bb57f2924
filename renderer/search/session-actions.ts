import { Download } from "lucide-react";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { getShortcut } from "../commands/registry.ts";
import type { MenuAction } from "../ui/menu.tsx";
import { openExport } from "./open-export.tsx";

export function useExportSessionActions({ key }: SessionSummary): MenuAction[] {
  return [{ title: "Export…", icon: Download, shortcut: getShortcut("exportSession"), run: () => openExport(key) }];
}
