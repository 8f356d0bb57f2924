import type { ReactNode } from "react";

export function OpenClawBanner(): ReactNode {
  return null;
}
