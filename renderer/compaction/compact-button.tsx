import type { ReactNode } from "react";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";

export function CompactButton(_props: { session: SessionSummary }): ReactNode {
  return null;
}
