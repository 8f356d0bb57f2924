import { formatCount } from "../../gateway/shared/format-number.ts";
import { useGatewayEvent } from "../data/connection.ts";
import { showScreen } from "../state/view.ts";
import { showToast } from "../ui/toast.tsx";

/** A session must not leave the list without a word. */
export function useCleanupNotice(): void {
  useGatewayEvent("cleanup.moved", ({ count }) => {
    const message = `Cleanup moved ${formatCount(count, "old session")} to the Trash.`;
    showToast(message, { title: "Show", run: () => showScreen("storage") });
  });
}
