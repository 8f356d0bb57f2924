import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import { useDesktop, useGateway, useRemote } from "../data/connection.ts";

/** Shows a transcript's file in the file manager. Absent where the file is not on this computer. */
export function useReveal(): ((address: TranscriptAddress) => Promise<void>) | undefined {
  const gateway = useGateway();
  const desktop = useDesktop();
  const remote = useRemote();
  if (!desktop || remote) return undefined;
  return async (address) => desktop.call("reveal", { path: (await gateway.call("transcript.info", address)).location });
}
