import { Braces, Copy, Download, Layers, Pin, PinOff } from "lucide-react";
import type { ReactNode } from "react";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import type { EntryView } from "../../gateway/contract/transcript.ts";
import { useChatEntryActions } from "../chat/entry-actions.ts";
import { useGateway } from "../data/connection.ts";
import { useUnavailable } from "../data/home.ts";
import { openExport } from "../search/open-export.tsx";
import { type InspectorTab, selectEntry, showInspectorTab } from "../state/view.ts";
import { useTimelineEntryActions } from "../timeline/entry-actions.ts";
import { type MenuAction, MenuItems } from "../ui/menu.tsx";
import { copyText } from "../ui/toast.tsx";
import { textOf } from "./rows.ts";

const PINNABLE: EntryView["kind"][] = ["user", "assistant", "toolResult", "bash", "note"];

/** Gives the action that pins or unpins an entry, if it has words to keep. */
export function usePinAction(address: TranscriptAddress): (entry: EntryView) => MenuAction | undefined {
  const gateway = useGateway();
  const unavailable = useUnavailable("pinMessage");
  return (entry) => {
    if (!PINNABLE.includes(entry.kind) || !textOf(entry).trim()) return undefined;
    return {
      title: entry.pinned ? "Unpin message" : "Pin message",
      detail: entry.pinned ? undefined : "Keeps it word for word through compaction",
      icon: entry.pinned ? PinOff : Pin,
      unavailable,
      run: () => gateway.call("transcript.pin", { ...address, entryId: entry.id, pinned: !entry.pinned }),
    };
  };
}

export function EntryMenu({ address, entry }: { address: TranscriptAddress; entry: EntryView }): ReactNode {
  const gateway = useGateway();
  const selection = getSelection()?.toString();

  function inspect(tab: InspectorTab): void {
    selectEntry(entry.id);
    showInspectorTab(tab);
  }

  async function copyWhole(): Promise<void> {
    copyText(textOf((await gateway.call("transcript.entry", { ...address, entryId: entry.id })).entry));
  }

  return (
    <>
      <MenuItems
        actions={[
          !!selection && { title: "Copy selection", icon: Copy, run: () => copyText(selection) },
          usePinAction(address)(entry),
          !!textOf(entry) && { title: "Copy text", icon: Copy, run: copyWhole },
        ]}
      />
      <MenuItems actions={[...useChatEntryActions(address, entry), ...useTimelineEntryActions(address, entry)]} />
      <MenuItems
        actions={[
          { title: "Show the context here", icon: Layers, run: () => inspect("context") },
          { title: "Show the stored entry", icon: Braces, run: () => inspect("entry") },
          { title: "Export up to here…", icon: Download, run: () => openExport(address.key, entry.id) },
        ]}
      />
    </>
  );
}
