import type { ReactNode } from "react";

export function TimelineCommands(): ReactNode {
  return null;
}
