import { Pin, PinOff } from "lucide-react";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import type { EntryView } from "../../gateway/contract/transcript.ts";
import { useGateway } from "../data/connection.ts";
import { useUnavailable } from "../data/home.ts";
import type { MenuAction } from "../ui/menu.tsx";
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
