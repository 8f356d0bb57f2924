import { FileInput, MessagesSquare, Sparkles, SquarePen } from "lucide-react";
import { type ReactNode, useDeferredValue, useEffect, useLayoutEffect, useMemo, useRef } from "react";
import { toWireError } from "../../gateway/contract/errors.ts";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { runCommand } from "../commands/registry.ts";
import { FailureBanner } from "../compaction/failure-banner.tsx";
import { useHomeStatus } from "../data/home.ts";
import { usePrograms } from "../data/sources.ts";
import { useOpenSession } from "../data/use-open-session.ts";
import { ContextStrip } from "../gauge/context-strip.tsx";
import { closeSession, revealEntry } from "../state/view.ts";
import { Transcript } from "../transcript/transcript.tsx";
import { useEarlyTail } from "../transcript/use-transcript-page.ts";
import { Button } from "../ui/button.tsx";
import { lazyPart } from "../ui/lazy-part.tsx";
import { Boundary, EmptyState, ErrorState, LoadingState } from "../ui/states.tsx";
import { SessionHeader } from "./session-header.tsx";
import { useEarlierTranscriptId } from "./use-earlier-transcript.ts";

const Composer = lazyPart(async () => (await import("../chat/composer.tsx")).Composer);
const FindBar = lazyPart(async () => (await import("../search/find-bar.tsx")).FindBar);

function NoSession(): ReactNode {
  const home = useHomeStatus();
  const programs = usePrograms();
  if (!home) return null;
  if (programs.some(({ reading }) => reading)) return <LoadingState label="Reading sessions" />;
  const empty = [...home.agents, ...programs].every(({ sessionCount }) => sessionCount === 0);
  const actions = (
    <>
      <Button variant="primary" icon={SquarePen} onClick={() => runCommand("newSession")}>
        New session
      </Button>
      <Button icon={FileInput} unavailable={home.unavailable.import} onClick={() => runCommand("importTranscript")}>
        Import a transcript
      </Button>
      {empty && (
        <Button icon={Sparkles} onClick={() => runCommand("openSample")}>
          Try a sample
        </Button>
      )}
    </>
  );
  return (
    <div className="flex flex-1 animate-appear-late">
      <EmptyState
        icon={MessagesSquare}
        title={empty ? "No sessions in this data folder" : "No session is open"}
        actions={actions}
      >
        {empty ? `Sessions kept in ${home.path} appear here.` : "Choose one from the list."}
      </EmptyState>
    </div>
  );
}

/** It stays mounted from one transcript to the next, or Find would lose the focus while it is typed in. */
function SessionView({ session, earlierId }: { session: SessionSummary; earlierId?: string | null }): ReactNode {
  const transcriptId = earlierId ?? undefined;
  // A reset or a rotation takes the selected entry away with its transcript.
  const shownId = useRef(session.sessionId);
  useLayoutEffect(() => {
    if (shownId.current !== session.sessionId && !transcriptId) revealEntry(undefined);
    shownId.current = session.sessionId;
  }, [session.sessionId, transcriptId]);
  const address = useMemo(() => ({ key: session.key, transcriptId }), [session.key, transcriptId]);
  return (
    <>
      <SessionHeader session={session} address={address} />
      <ContextStrip session={session} address={address} />
      {!transcriptId && <FailureBanner sessionKey={session.key} />}
      <FindBar address={address} />
      <Boundary key={transcriptId ?? session.sessionId}>
        {earlierId === null ? <LoadingState /> : <Transcript session={session} address={address} />}
      </Boundary>
      {!transcriptId && <Composer session={session} />}
    </>
  );
}

export function SessionScreen(): ReactNode {
  const { key, session, error, retry } = useOpenSession();
  const earlierId = useEarlierTranscriptId(key);
  useEarlyTail();
  // The first session is drawn in slices, as its code has not run yet. A later one is drawn in the frame of the click.
  const isViewDue = useDeferredValue(session !== undefined);
  const gone = error !== null && toWireError(error).code === "not-found";
  useEffect(() => {
    if (gone) closeSession();
  }, [gone]);

  if (!key || gone) return <NoSession />;
  if (session && isViewDue) return <SessionView key={key} session={session} earlierId={earlierId} />;
  return error ? (
    <ErrorState title="This session could not be opened" error={error} onRetry={retry} />
  ) : (
    <LoadingState />
  );
}
