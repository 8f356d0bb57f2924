import type { ReactNode } from "react";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import type { EntryView } from "../../gateway/contract/transcript.ts";

export function CompactionDivider(_props: {
  address: TranscriptAddress;
  entry: Extract<EntryView, { kind: "compaction" }>;
}): ReactNode {
  return null;
}
