import { Pencil } from "lucide-react";
import { createElement } from "react";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import type { EntryView } from "../../gateway/contract/transcript.ts";
import { useGateway } from "../data/connection.ts";
import { useSessionUnavailable } from "../data/session-abilities.ts";
import { useOpenSession } from "../data/use-open-session.ts";
import { getBlocks, getText } from "../transcript/rows.ts";
import { openDialog } from "../ui/dialog-host.tsx";
import type { MenuAction } from "../ui/menu.tsx";
import { EditDialog } from "./edit-dialog.tsx";

export function useChatEntryActions(address: TranscriptAddress, entry: EntryView): MenuAction[] {
  const gateway = useGateway();
  const archived = useOpenSession().session?.archived;
  const reasons = [
    useSessionUnavailable("send"),
    useSessionUnavailable("branch"),
    archived ? "This session is archived." : undefined,
    address.transcriptId && "This is an earlier transcript.",
  ];
  if (entry.kind !== "user" || entry.origin !== "owner") return [];

  async function edit(): Promise<void> {
    const whole = (await gateway.call("transcript.entry", { ...address, entryId: entry.id })).entry;
    if (getBlocks(whole).some((block) => block.type === "text" && block.omittedChars)) {
      throw new Error("This message is too long to edit here.");
    }
    const message = { sessionKey: address.key, entryId: entry.id, original: getText(whole) };
    openDialog((onClose) => createElement(EditDialog, { ...message, onClose }));
  }
  return [{ title: "Edit and resend…", icon: Pencil, unavailable: reasons.find(Boolean), run: edit }];
}
