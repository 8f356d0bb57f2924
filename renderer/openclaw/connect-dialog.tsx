import type { ReactNode } from "react";

export function ConnectDialog(_props: { onClose(): void }): ReactNode {
  return null;
}
