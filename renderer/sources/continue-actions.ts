import { CopyPlus, SquareTerminal } from "lucide-react";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { useDesktop, useGateway } from "../data/connection.ts";
import { useHomeStatus } from "../data/home.ts";
import { useSessionUnavailable } from "../data/session-abilities.ts";
import { openSession, useView } from "../state/view.ts";
import type { MenuAction } from "../ui/menu.tsx";
import { copyText, showToast } from "../ui/toast.tsx";

/** Makes a session, which may be in Tidemark's own home, and goes there. False if this window cannot follow. */
export function useGoToCopy(): (make: () => Promise<{ home: string; key: string }>) => Promise<boolean> {
  const desktop = useDesktop();
  const openHome = useHomeStatus()?.path;
  return async (make) => {
    const before = await desktop?.call("state", {});
    const copy = await make();
    // A remote OpenClaw's home is never ours, whatever its path. Through a remote Tidemark, the copy is made on that host.
    const remoteKind = before?.status === "remote" ? before.remote.kind : undefined;
    if (copy.home !== openHome || remoteKind === "openclaw") {
      const after = remoteKind === "tidemark" ? undefined : await desktop?.call("openOwnHome", {});
      if (!after || after.generation === before?.generation) {
        showToast(`Copied to ${copy.key} in ${copy.home}.`);
        return false;
      }
    }
    openSession({ key: copy.key });
    return true;
  };
}

/** Copies a session into Tidemark's own home, and goes there. */
function useContinue(): (key: string) => Promise<void> {
  const gateway = useGateway();
  const goToCopy = useGoToCopy();
  return async (key) => {
    const view = useView.getState();
    const transcriptId = view.key === key ? view.transcriptId : undefined;
    if (await goToCopy(() => gateway.call("sources.continue", { key, transcriptId })))
      showToast("This is a copy, in Tidemark's data folder. The original is unchanged.");
  };
}

/** How to go on with a session that cannot be fully worked on here: in its own program, or as a copy. */
export function useContinueActions(
  session: SessionSummary,
): [resume: MenuAction | undefined, copy: MenuAction | undefined] {
  const { key, resumeCommand } = session;
  const continueHere = useContinue();
  const limits = [useSessionUnavailable("send", session), useSessionUnavailable("preview", session)];
  const resume = {
    title: "Copy the resume command",
    detail: "Goes on with it in its own program",
    icon: SquareTerminal,
    run: () => copyText(resumeCommand ?? ""),
  };
  const copy = {
    title: "Continue in Tidemark",
    detail: "Work on a copy, in Tidemark's data folder",
    icon: CopyPlus,
    run: () => continueHere(key),
  };
  return [resumeCommand ? resume : undefined, limits.some(Boolean) ? copy : undefined];
}
