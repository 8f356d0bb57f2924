import type { ReactNode } from "react";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { useCommand } from "../commands/registry.ts";
import { useUnavailable } from "../data/home.ts";
import { useOpenSession } from "../data/use-open-session.ts";
import { useTimelineSessionActions } from "./session-actions.ts";
import { useLifecycle } from "./use-lifecycle.ts";

const group = "Session";

function SessionCommands({ session }: { session: SessionSummary }): ReactNode {
  const [fork, reset] = useTimelineSessionActions(session);
  useCommand({ ...fork, id: "forkSession", title: "Fork the session", group });
  useCommand({ ...reset, id: "resetSession", title: "Start the session afresh", group });
  return null;
}

export function LifecycleCommands(): ReactNode {
  const { session } = useOpenSession();
  const unavailable = useUnavailable("reset");
  useCommand({ id: "newSession", title: "New session", group, unavailable, run: useLifecycle().create });
  return session && <SessionCommands session={session} />;
}
