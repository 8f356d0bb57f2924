import type { ReactNode } from "react";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";

export function TimelineDivider(_props: { session: SessionSummary; transcriptId: string }): ReactNode {
  return null;
}
