import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import { useDesktop, useGateway } from "../data/connection.ts";

/** Shows a transcript's file in the file manager. Absent in a browser. */
export function useReveal(): ((address: TranscriptAddress) => Promise<void>) | undefined {
  const gateway = useGateway();
  const desktop = useDesktop();
  if (!desktop) return undefined;
  return async (address) => desktop.call("reveal", { path: (await gateway.call("transcript.info", address)).location });
}
