import { Forward } from "lucide-react";
import { openDialog } from "../ui/dialog-host.tsx";
import { lazyPart } from "../ui/lazy-part.tsx";
import type { MenuAction } from "../ui/menu.tsx";

const HandoffDialog = lazyPart(async () => (await import("./handoff-dialog.tsx")).HandoffDialog);

export function openHandoff(key: string): void {
  openDialog((close) => <HandoffDialog sessionKey={key} onClose={close} />);
}

export function offerHandoff(key: string): MenuAction {
  return { title: "Hand off…", icon: Forward, run: () => openHandoff(key) };
}
