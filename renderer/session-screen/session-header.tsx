import { Archive, Ellipsis, History, PanelLeft, PanelRight } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { getShortcut, runCommand, useCommand } from "../commands/registry.ts";
import { useDescribeOrigin } from "../data/describe-origin.ts";
import { ContinueButton } from "../lifecycle/continue-button.tsx";
import { RenameField } from "../session-list/rename-field.tsx";
import { useReveal } from "../session-list/reveal.ts";
import { SessionMenu } from "../session-list/session-menu.tsx";
import { useOrganise } from "../session-list/use-organise.ts";
import { useContinueActions } from "../sources/continue-actions.ts";
import { usePreferences } from "../state/preferences.ts";
import { openSession, useView } from "../state/view.ts";
import { Badge } from "../ui/badge.tsx";
import { Button, IconButton } from "../ui/button.tsx";
import { formatModel } from "../ui/format.ts";
import { lazyPart } from "../ui/lazy-part.tsx";
import { Menu } from "../ui/menu.tsx";
import { Notice } from "../ui/notice.tsx";

const CompactButton = lazyPart(async () => (await import("../compaction/compact-button.tsx")).CompactButton);

interface SessionHeaderProps {
  session: SessionSummary;
  address: TranscriptAddress;
}

function useSessionCommands({ session, address }: SessionHeaderProps, onRename: () => void): void {
  const organise = useOrganise();
  const reveal = useReveal(session);
  const [pin, archive, group] = [organise.pin(session), organise.archive(session), "Session" as const];
  useCommand({ ...pin, id: "togglePin", title: `${pin.title} the session`, group });
  useCommand({ ...archive, id: "toggleArchive", title: `${archive.title} the session`, group });
  useCommand({
    id: "rename",
    title: "Rename the session",
    group,
    unavailable: organise.whyUnavailable(session),
    run: onRename,
  });
  const [resume, copy] = useContinueActions(session);
  useCommand(resume && { ...resume, id: "copyResumeCommand", group });
  useCommand(copy && { ...copy, id: "continueInTidemark", group });
  useCommand({
    id: "revealSession",
    title: "Reveal the transcript in its folder",
    group,
    unavailable: reveal ? undefined : "This transcript is not a file on this computer.",
    run: () => reveal?.(address),
  });
}

export function SessionHeader({ session, address }: SessionHeaderProps): ReactNode {
  const [renaming, setRenaming] = useState(false);
  const header = useRef<HTMLElement>(null);
  const sidebarOpen = usePreferences((preferences) => preferences.sidebarOpen);
  const previewing = useView((view) => view.preview !== undefined);
  const inspectorOpen = usePreferences((preferences) => preferences.inspectorOpen) || previewing;
  const origin = useDescribeOrigin()(session);
  useSessionCommands({ session, address }, () => setRenaming(true));

  return (
    <>
      <header
        ref={header}
        tabIndex={-1}
        className="outline-none flex h-11 shrink-0 items-center gap-1 border-b ps-5 pe-2"
      >
        {!sidebarOpen && (
          <IconButton
            icon={PanelLeft}
            label="Show the session list"
            shortcut={getShortcut("toggleSidebar")}
            className="-ms-3 me-1"
            onClick={() => runCommand("toggleSidebar")}
          />
        )}
        <div className="me-2 flex min-w-0 flex-1 items-center gap-2.5">
          {renaming ? (
            <RenameField session={session} home={header} onDone={() => setRenaming(false)} />
          ) : (
            <>
              <h1
                dir="auto"
                title={session.key}
                className="truncate text-md font-semibold"
                onDoubleClick={() => runCommand("rename")}
              >
                {session.title}
              </h1>
              {session.archived && (
                <Badge>
                  <Archive />
                  Archived
                </Badge>
              )}
              <p
                title={[session.model, session.project].filter(Boolean).join("\n")}
                className="min-w-32 flex-1 truncate pt-px text-sm text-faint @max-lg:hidden"
              >
                {[origin, session.model && formatModel(session.model)].filter(Boolean).join(" · ")}
              </p>
            </>
          )}
        </div>
        {!address.transcriptId && <CompactButton session={session} />}
        <Menu trigger={<IconButton icon={Ellipsis} label="Session actions" />}>
          <SessionMenu session={session} onRename={() => runCommand("rename")} />
        </Menu>
        <IconButton
          icon={PanelRight}
          label={inspectorOpen ? "Hide the inspector" : "Show the inspector"}
          shortcut={getShortcut("toggleInspector")}
          onClick={() => runCommand("toggleInspector")}
        />
      </header>
      {address.transcriptId && (
        <Notice
          banner
          icon={History}
          actions={
            <>
              <ContinueButton session={session} transcriptId={address.transcriptId}>
                Continue this one
              </ContinueButton>
              <Button size="small" onClick={() => openSession({ key: session.key })}>
                Back to the current one
              </Button>
            </>
          }
        >
          This is an earlier transcript of the session.
        </Notice>
      )}
    </>
  );
}
