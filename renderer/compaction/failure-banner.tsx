import { type ReactNode, useState } from "react";
import { useActivity } from "../data/home.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { Button } from "../ui/button.tsx";
import { ErrorText } from "../ui/error-notice.tsx";
import { Notice } from "../ui/notice.tsx";
import { useCompaction } from "./use-compaction.ts";

/** Stays in view from a failed automatic compaction until one succeeds, or it is dismissed. */
export function FailureBanner({ sessionKey: key }: { sessionKey: string }): ReactNode {
  const failure = useGatewayQuery("compaction.failure", { key }).data;
  const [dismissed, setDismissed] = useState<string>();
  const { compact } = useCompaction(key);
  const isWorking = useActivity({ key, kind: "compaction" }) !== undefined;
  if (!failure || failure.entryId === dismissed || isWorking) return null;
  const actions = (
    <>
      <Button size="small" onClick={() => compact({ useModel: false })}>
        Use an offline summary
      </Button>
      <Button size="small" onClick={() => compact({ useModel: true })}>
        Try again
      </Button>
      <Button size="small" variant="ghost" onClick={() => setDismissed(failure.entryId)}>
        Dismiss
      </Button>
    </>
  );
  return (
    <Notice banner tone="warning" actions={actions}>
      <p className="line-clamp-3">
        Automatic compaction failed. <ErrorText message={failure.reason} />
      </p>
    </Notice>
  );
}
