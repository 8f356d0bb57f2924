import type { DesktopClient } from "../../gateway/contract/desktop.ts";
import { GatewayError, messageOf, toWireError } from "../../gateway/contract/errors.ts";
import { UPLOAD_PIECE_BYTES } from "../../gateway/contract/frames.ts";
import type { GatewayClient } from "../../gateway/contract/gateway.ts";
import { formatCount } from "../../gateway/shared/format-number.ts";
import { openSession } from "../state/view.ts";
import { readAsBase64 } from "../ui/base64.ts";
import { baseName } from "../ui/format.ts";
import { showError, showToast } from "../ui/toast.tsx";

/** The desktop app answers with an `importFile` event, once a home is open. */
export async function pickTranscript(desktop: DesktopClient): Promise<void> {
  const picked = await desktop.call("pickTranscript", {});
  if (picked) await desktop.call("openPath", picked);
}

export async function importFile(gateway: GatewayClient, file: string): Promise<void> {
  const dismiss = showToast(`Importing ${baseName(file)}…`, undefined, file);
  const { session, entryCount, problems } = await gateway.call("sessions.import", { file }).finally(dismiss);
  openSession({ key: session.key });
  const done = `Imported ${formatCount(entryCount, "entry", "entries")} from ${baseName(file)}.`;
  if (problems.length === 0) showToast(done);
  else showError([done, ...problems].join(" "));
}

/** A browser knows no paths, so the file itself goes to the gateway. */
export async function uploadTranscript(gateway: GatewayClient, file: File): Promise<void> {
  const { path } = await gateway.call("upload.start", { name: file.name, bytes: file.size });
  let dismiss: (() => void) | undefined;
  try {
    for (let sent = 0; sent < file.size; sent += UPLOAD_PIECE_BYTES) {
      dismiss = showToast(`Sending ${file.name}… ${Math.round((100 * sent) / file.size)}%`, undefined, path);
      const data = await readAsBase64(file.slice(sent, sent + UPLOAD_PIECE_BYTES));
      await gateway.call("upload.append", { path, data });
    }
    await importFile(gateway, path);
  } catch (error) {
    // The user knows the file by its name, not by where its copy lay.
    throw new GatewayError(toWireError(error).code, messageOf(error).replaceAll(path, file.name));
  } finally {
    dismiss?.();
    // If the link has dropped, the copy goes when the gateway closes.
    await gateway.call("upload.discard", { path }).catch(() => undefined);
  }
}

export function pickAndUploadTranscript(gateway: GatewayClient): void {
  const input = Object.assign(document.createElement("input"), { type: "file" });
  input.onchange = () => input.files?.[0] && uploadTranscript(gateway, input.files[0]).catch(showError);
  input.click();
}
