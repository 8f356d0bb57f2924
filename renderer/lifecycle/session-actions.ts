import { GitFork, RotateCcw } from "lucide-react";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { showAnswer } from "../chat/answers.ts";
import { useDraftId } from "../data/home.ts";
import { useSessionUnavailable } from "../data/session-abilities.ts";
import type { MenuAction } from "../ui/menu.tsx";
import { useLifecycle, useUnavailableFor } from "./use-lifecycle.ts";

export function useTimelineSessionActions(session: SessionSummary): [fork: MenuAction, reset: MenuAction] {
  const lifecycle = useLifecycle();
  const { key } = session;
  const draftId = useDraftId(key);

  async function reset(): Promise<void> {
    await lifecycle.reset(key);
    // The last failure or command reply was about the conversation that has ended.
    showAnswer(draftId, undefined);
  }

  return [
    {
      title: "Fork",
      icon: GitFork,
      unavailable: useSessionUnavailable("branch", session),
      run: () => lifecycle.fork({ key }),
    },
    {
      title: "Start afresh",
      detail: "This conversation stays on the timeline",
      icon: RotateCcw,
      unavailable: useUnavailableFor(session, "reset"),
      run: reset,
    },
  ];
}
