import type { ReactNode } from "react";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { showAnswer } from "../chat/answers.ts";
import { useDraftId } from "../data/home.ts";
import { useGatewayMutation } from "../data/queries.ts";
import { openSession } from "../state/view.ts";
import { Button } from "../ui/button.tsx";
import { useUnavailableFor } from "./use-lifecycle.ts";

interface ContinueButtonProps {
  session: SessionSummary;
  /** An earlier transcript of the session. */
  transcriptId: string;
  children: ReactNode;
}

export function ContinueButton({ session, transcriptId, children }: ContinueButtonProps): ReactNode {
  const draftId = useDraftId(session.key);
  const { mutate, isPending } = useGatewayMutation("sessions.continue", {
    onSuccess({ key }) {
      // It would still say that a new conversation was started.
      showAnswer(draftId, undefined);
      openSession({ key });
    },
  });
  return (
    <Button
      size="small"
      busy={isPending}
      unavailable={useUnavailableFor(session, "branch")}
      tooltip="Makes it the current conversation again. The current one stays on the timeline."
      onClick={() => mutate({ key: session.key, transcriptId })}
    >
      {children}
    </Button>
  );
}
