import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import type { EntryView } from "../../gateway/contract/transcript.ts";
import type { MenuAction } from "../ui/menu.tsx";

export function useTimelineEntryActions(_address: TranscriptAddress, _entry: EntryView): MenuAction[] {
  return [];
}
