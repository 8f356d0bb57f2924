import { Copy, FolderSearch, Pencil } from "lucide-react";
import type { ReactNode } from "react";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { getShortcut } from "../commands/registry.ts";
import { offerHandoff } from "../handoff/open.tsx";
import { useTimelineSessionActions } from "../lifecycle/session-actions.ts";
import { useExportSessionActions } from "../search/session-actions.ts";
import { useContinueActions } from "../sources/continue-actions.ts";
import { useStorageSessionActions } from "../storage/session-actions.ts";
import { MenuItems } from "../ui/menu.tsx";
import { copyText } from "../ui/toast.tsx";
import { useReveal } from "./reveal.ts";
import { useOrganise } from "./use-organise.ts";

export function SessionMenu({ session, onRename }: { session: SessionSummary; onRename(): void }): ReactNode {
  const { pin, archive, whyUnavailable } = useOrganise();
  const unavailable = whyUnavailable(session);
  const reveal = useReveal(session);
  const { key } = session;
  return (
    <>
      <MenuItems
        actions={[
          pin(session),
          { title: "Rename", icon: Pencil, shortcut: getShortcut("rename"), unavailable, run: onRename },
          archive(session),
        ]}
      />
      <MenuItems actions={[...useTimelineSessionActions(session), ...useContinueActions(session)]} />
      <MenuItems
        actions={[
          offerHandoff(key),
          ...useExportSessionActions(session),
          { title: "Copy key", icon: Copy, run: () => copyText(key) },
          reveal && { title: "Reveal in folder", icon: FolderSearch, run: () => reveal({ key }) },
        ]}
      />
      <MenuItems actions={useStorageSessionActions(session)} />
    </>
  );
}
