import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { useDesktop, useGateway, useRemote } from "../data/connection.ts";
import { useHomeStatus } from "../data/home.ts";
import { useProgramNames } from "../data/sources.ts";

/** Shows a transcript's file in the file manager. Absent where it is not a file on this computer. */
export function useReveal({
  agentId,
  source,
}: SessionSummary): ((address: TranscriptAddress) => Promise<void>) | undefined {
  const gateway = useGateway();
  const desktop = useDesktop();
  const remote = useRemote();
  const storage = useHomeStatus()?.agents.find(({ id }) => id === agentId)?.storage;
  const isOfProgram = useProgramNames()[source] !== undefined;
  if (!desktop || remote || !(isOfProgram || storage === "files")) return undefined;
  return async (address) => desktop.call("reveal", { path: (await gateway.call("transcript.info", address)).location });
}
