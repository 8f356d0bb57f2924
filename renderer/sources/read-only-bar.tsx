import { useMutation } from "@tanstack/react-query";
import { Copy, Lock } from "lucide-react";
import type { ReactNode } from "react";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { runAction } from "../ui/menu.tsx";
import { showError } from "../ui/toast.tsx";
import { useContinueActions } from "./continue-actions.ts";

/** Stands in for the composer: why nothing can be sent, and the ways to go on. */
export function ReadOnlyBar({ session, reason }: { session: SessionSummary; reason: string }): ReactNode {
  const [resume, copy] = useContinueActions(session);
  const copying = useMutation({ mutationFn: async () => copy?.run(), onError: (error) => showError(error) });
  return (
    <div className="flex flex-wrap items-center gap-2 rounded-lg border bg-inset p-2 text-sm">
      <p role="status" className={`flex min-w-0 grow gap-2 ps-1 text-muted ${resume ? "basis-full" : "basis-40"}`}>
        <Lock className="mt-0.5 shrink-0" />
        {reason}
        {session.isCopy && " The original has been deleted; this is the copy that pinning kept."}
      </p>
      {resume && (
        <div className="flex h-7 min-w-0 flex-1 items-center rounded-md border bg-canvas ps-2 pe-0.5">
          <code title={session.resumeCommand} className="min-w-0 flex-1 truncate font-mono text-xs select-all">
            {session.resumeCommand}
          </code>
          <IconButton size="small" icon={Copy} label={resume.title} onClick={() => runAction(resume)} />
        </div>
      )}
      {copy && (
        <Button busy={copying.isPending} tooltip={copy.detail} onClick={() => copying.mutate()}>
          {copy.title}
        </Button>
      )}
    </div>
  );
}
