import type { ReactNode } from "react";

export function AutomationScreen(): ReactNode {
  return null;
}
