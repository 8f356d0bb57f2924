import type { OpenClawStatus } from "../../gateway/contract/openclaw.ts";
import { useDesktop, useGateway } from "../data/connection.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { openPlace, useView } from "../state/view.ts";
import { showToast } from "../ui/toast.tsx";

export function useOpenClawStatus(): OpenClawStatus | undefined {
  return useGatewayQuery("openclaw.status", {}, { refreshOn: ["home.changed"] }).data;
}

/** Copies a session into Tidemark's own home and goes there. Undefined in a home that is not OpenClaw's. */
export function useContinue(): ((key: string) => Promise<void>) | undefined {
  const gateway = useGateway();
  const desktop = useDesktop();
  const status = useOpenClawStatus();
  if (!status || (status.reads === "files" && !status.running)) return undefined;
  return async (key) => {
    const view = useView.getState();
    const transcriptId = view.key === key ? view.transcriptId : undefined;
    const before = await desktop?.call("state", {});
    const copy = await gateway.call("openclaw.continue", { key, transcriptId });
    // Through a remote Tidemark, the copy is made on that host.
    const isElsewhere = !before || (before.status === "remote" && before.remote.kind === "tidemark");
    const after = isElsewhere ? undefined : await desktop?.call("openOwnHome", {});
    if (!after || after.generation === before?.generation)
      return void showToast(`Copied to ${copy.key} in ${copy.home}.`);
    openPlace({ key: copy.key });
    showToast("This is a copy, in Tidemark's own home. OpenClaw's session is unchanged.");
  };
}
