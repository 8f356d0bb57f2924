import { Trash2 } from "lucide-react";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { useGateway } from "../data/connection.ts";
import { useSessionUnavailable } from "../data/session-abilities.ts";
import { closeSession, openSession, useView } from "../state/view.ts";
import type { MenuAction } from "../ui/menu.tsx";
import { showError, showToast } from "../ui/toast.tsx";

export function useStorageSessionActions(session: SessionSummary): MenuAction[] {
  const { key, kind, title } = session;
  const gateway = useGateway();
  const unavailable =
    useSessionUnavailable("delete", session) ?? (kind === "main" ? "The main session cannot be deleted." : undefined);

  async function run(): Promise<void> {
    const wasOpen = useView.getState().key === key;
    const { id } = await gateway.call("sessions.delete", { key });
    if (useView.getState().key === key) closeSession();
    async function undo(): Promise<void> {
      const restored = await gateway.call("trash.restore", { id });
      if (wasOpen) openSession({ key: restored.key ?? key });
    }
    showToast(`Moved “${title}” to the Trash.`, { title: "Undo", run: () => undo().catch(showError) });
  }
  return [{ title: "Delete", icon: Trash2, danger: true, unavailable, run }];
}
