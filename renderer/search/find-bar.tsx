import type { ReactNode } from "react";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";

export function FindBar(_props: { address: TranscriptAddress }): ReactNode {
  return null;
}
