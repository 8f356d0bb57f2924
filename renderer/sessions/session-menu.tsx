import { Copy, FolderSearch, Pencil } from "lucide-react";
import type { ReactNode } from "react";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { shortcutOf } from "../commands/registry.ts";
import { useOpenClawSessionActions } from "../openclaw/session-actions.ts";
import { useExportSessionActions } from "../search/session-actions.ts";
import { useStorageSessionActions } from "../storage/session-actions.ts";
import { useTimelineSessionActions } from "../timeline/session-actions.ts";
import { MenuItems } from "../ui/menu.tsx";
import { copyText } from "../ui/toast.tsx";
import { useReveal } from "./reveal.ts";
import { useOrganise } from "./use-organise.ts";

export function SessionMenu({ session, onRename }: { session: SessionSummary; onRename(): void }): ReactNode {
  const { pin, archive, unavailable } = useOrganise();
  const reveal = useReveal(session.agentId);
  const { key } = session;
  return (
    <>
      <MenuItems
        actions={[
          pin(session),
          { title: "Rename", icon: Pencil, shortcut: shortcutOf("rename"), unavailable, run: onRename },
          archive(session),
        ]}
      />
      <MenuItems actions={[...useTimelineSessionActions(session), ...useOpenClawSessionActions(session)]} />
      <MenuItems
        actions={[
          ...useExportSessionActions(session),
          { title: "Copy key", icon: Copy, run: () => copyText(key) },
          reveal && { title: "Reveal in folder", icon: FolderSearch, run: () => reveal({ key }) },
        ]}
      />
      <MenuItems actions={useStorageSessionActions(session)} />
    </>
  );
}
