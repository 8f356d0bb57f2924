import { Bookmark, BookmarkX } from "lucide-react";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import type { EntryView } from "../../gateway/contract/transcript.ts";
import { useGateway } from "../data/connection.ts";
import { useSessionUnavailable } from "../data/session-abilities.ts";
import { useSessionProtection } from "../protect/session-protection.tsx";
import type { MenuAction } from "../ui/menu.tsx";
import { getText } from "./rows.ts";

const KEEPABLE: EntryView["kind"][] = ["user", "assistant", "toolResult", "bash", "note"];

export const KEEP_SHORTCUT = "CmdOrCtrl+Shift+K";

/** Gives the action that keeps an entry or lets it go, if it has words to keep. */
export function useKeepAction(address: TranscriptAddress): (entry: EntryView) => MenuAction | undefined {
  const gateway = useGateway();
  const unavailable = useSessionUnavailable("pinMessage");
  const state = useSessionProtection(address.key)?.agent.state ?? "off";
  const isOnlyListed = useSessionUnavailable("preview") !== undefined && state === "off";
  const detail = isOnlyListed ? "List it, word for word, in the Rules tab" : "Word for word, through every compaction";
  return (entry) => {
    if (!KEEPABLE.includes(entry.kind) || !getText(entry).trim()) return undefined;
    return {
      title: entry.pinned ? "Stop keeping" : "Keep message",
      detail: entry.pinned ? undefined : detail,
      icon: entry.pinned ? BookmarkX : Bookmark,
      shortcut: KEEP_SHORTCUT,
      unavailable,
      run: () => gateway.call("transcript.pin", { ...address, entryId: entry.id, pinned: !entry.pinned }),
    };
  };
}
