import type { DesktopClient } from "../../gateway/contract/desktop.ts";
import type { GatewayClient } from "../../gateway/contract/gateway.ts";
import { openPlace } from "../state/view.ts";
import { baseName, formatCount } from "../ui/format.ts";
import { showError, showToast } from "../ui/toast.tsx";

/** The desktop app answers with an `importFile` event, once a home is open. */
export async function pickTranscript(desktop: DesktopClient): Promise<void> {
  const picked = await desktop.call("pickTranscript", {});
  if (picked) await desktop.call("openPath", picked);
}

export async function importFile(gateway: GatewayClient, file: string): Promise<void> {
  const dismiss = showToast(`Importing ${baseName(file)}…`);
  const { session, entryCount, problems } = await gateway.call("sessions.import", { file }).finally(dismiss);
  openPlace({ key: session.key });
  const done = `Imported ${formatCount(entryCount, "entry", "entries")} from ${baseName(file)}.`;
  if (problems.length === 0) showToast(done);
  else showError([done, ...problems].join(" "));
}
