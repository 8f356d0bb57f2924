import type { ReactNode } from "react";

export function StorageScreen(): ReactNode {
  return null;
}
