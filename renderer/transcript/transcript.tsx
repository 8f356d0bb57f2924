import { GitBranch } from "lucide-react";
import { type ReactNode, useEffect, useMemo } from "react";
import { toWireError } from "../../gateway/contract/errors.ts";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { revealEntry, useView } from "../state/view.ts";
import { Button } from "../ui/button.tsx";
import { InSlices } from "../ui/in-slices.tsx";
import { Notice } from "../ui/notice.tsx";
import { ErrorState, LoadingState } from "../ui/states.tsx";
import { EntryList } from "./entry-list.tsx";
import { Problems } from "./problems.tsx";
import { toRows } from "./rows.ts";
import { FIRST_TAIL, useTranscriptPage } from "./use-transcript-page.ts";

export function Transcript({ session, address }: { session: SessionSummary; address: TranscriptAddress }): ReactNode {
  const { query, range, setRange } = useTranscriptPage(address, useView.getState().scrollRequest?.entryId);
  const page = query.data;
  const rows = useMemo(() => (page ? toRows(page) : []), [page]);

  // The entry went with a reset, a rotation or a rewrite of the file.
  const lost = range.around !== undefined && query.error !== null && toWireError(query.error).code === "not-found";
  useEffect(() => {
    if (!lost) return;
    revealEntry(undefined);
    setRange(FIRST_TAIL);
  }, [lost, setRange]);

  if (!page) {
    if (!query.error || lost) return <LoadingState label="Reading the transcript" />;
    return <ErrorState title="The transcript could not be read" error={query.error} onRetry={query.refetch} />;
  }
  const back = (
    <Button size="small" onClick={() => revealEntry(undefined)}>
      Back to the active branch
    </Button>
  );
  return (
    <>
      <Problems address={address} found={query.error ? [query.error.message] : page.problems} />
      {!page.active && (
        <Notice banner icon={GitBranch} actions={back}>
          The session has left this branch.
        </Notice>
      )}
      <InSlices>
        <EntryList
          session={session}
          address={address}
          loaded={{ page, rows, range, setRange, settled: !query.isPlaceholderData }}
        />
      </InSlices>
    </>
  );
}
