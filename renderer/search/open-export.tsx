import { useView } from "../state/view.ts";
import { openDialog } from "../ui/dialog-host.tsx";
import { lazyPart } from "../ui/lazy-part.tsx";

const ExportDialog = lazyPart(async () => (await import("./export-dialog.tsx")).ExportDialog);

/** With `upTo`, an entry of the transcript on show, the dialog opens on the branch that ends there. */
export function openExport(key: string, upTo?: string): void {
  const view = useView.getState();
  const shown = view.key === key ? view : undefined;
  const place = { key, transcriptId: shown?.transcriptId, entryId: upTo ?? shown?.entryId };
  openDialog((close) => <ExportDialog place={place} firstScope={upTo ? "entry" : "session"} onClose={close} />);
}
