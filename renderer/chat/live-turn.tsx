import type { ReactNode } from "react";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";

export function LiveTurn(_props: { session: SessionSummary }): ReactNode {
  return null;
}
