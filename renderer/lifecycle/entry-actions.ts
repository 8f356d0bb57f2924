import { GitBranch, GitFork } from "lucide-react";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import type { EntryView } from "../../gateway/contract/transcript.ts";
import { useSessionUnavailable } from "../data/session-abilities.ts";
import { useOpenSession } from "../data/use-open-session.ts";
import type { MenuAction } from "../ui/menu.tsx";
import { useLifecycle, useUnavailableFor } from "./use-lifecycle.ts";

export function useTimelineEntryActions(address: TranscriptAddress, entry: EntryView): MenuAction[] {
  const lifecycle = useLifecycle();
  const branch: MenuAction = {
    title: "Continue from here",
    detail: "What follows stays, as a branch",
    icon: GitBranch,
    unavailable: useUnavailableFor(useOpenSession().session, "branch"),
    run: () => lifecycle.branch(address.key, entry.id),
  };
  const fork: MenuAction = {
    title: "Fork from here",
    detail: "Copies up to here into a new session",
    icon: GitFork,
    unavailable: useSessionUnavailable("branch"),
    run: () => lifecycle.fork(address, entry.id),
  };
  return address.transcriptId ? [fork] : [branch, fork];
}
