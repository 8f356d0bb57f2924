import { Braces, Copy, Download, Layers } from "lucide-react";
import type { ReactNode } from "react";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import type { EntryView } from "../../gateway/contract/transcript.ts";
import { useChatEntryActions } from "../chat/entry-actions.ts";
import { useGateway } from "../data/connection.ts";
import { useTimelineEntryActions } from "../lifecycle/entry-actions.ts";
import { openExport } from "../search/open-export.tsx";
import { type InspectorTab, selectEntry, showInspectorTab } from "../state/view.ts";
import { MenuItems } from "../ui/menu.tsx";
import { copyText } from "../ui/toast.tsx";
import { getText } from "./rows.ts";
import { useKeepAction } from "./use-keep-action.ts";

export function EntryMenu({ address, entry }: { address: TranscriptAddress; entry: EntryView }): ReactNode {
  const gateway = useGateway();
  const selection = getSelection()?.toString();

  function inspect(tab: InspectorTab): void {
    selectEntry(entry.id);
    showInspectorTab(tab);
  }

  async function copyWhole(): Promise<void> {
    copyText(getText((await gateway.call("transcript.entry", { ...address, entryId: entry.id })).entry));
  }

  return (
    <>
      <MenuItems
        actions={[
          !!selection && { title: "Copy selection", icon: Copy, run: () => copyText(selection) },
          useKeepAction(address)(entry),
          !!getText(entry) && { title: "Copy text", icon: Copy, run: copyWhole },
        ]}
      />
      <MenuItems actions={[...useChatEntryActions(address, entry), ...useTimelineEntryActions(address, entry)]} />
      <MenuItems
        actions={[
          { title: "Show the context here", icon: Layers, run: () => inspect("context") },
          { title: "Show details", icon: Braces, run: () => inspect("entry") },
          { title: "Export up to here…", icon: Download, run: () => openExport(address.key, entry.id) },
        ]}
      />
    </>
  );
}
