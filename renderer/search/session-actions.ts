import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import type { MenuAction } from "../ui/menu.tsx";

export function useExportSessionActions(_session: SessionSummary): MenuAction[] {
  return [];
}
