import { Copy, FolderSearch, Pencil } from "lucide-react";
import type { ReactNode } from "react";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { shortcutOf } from "../commands/registry.ts";
import { offerHandoff } from "../handoff/open.tsx";
import { useExportSessionActions } from "../search/session-actions.ts";
import { useWaysOn } from "../sources/ways-on.ts";
import { useStorageSessionActions } from "../storage/session-actions.ts";
import { useTimelineSessionActions } from "../timeline/session-actions.ts";
import { MenuItems } from "../ui/menu.tsx";
import { copyText } from "../ui/toast.tsx";
import { useReveal } from "./reveal.ts";
import { useOrganise } from "./use-organise.ts";

export function SessionMenu({ session, onRename }: { session: SessionSummary; onRename(): void }): ReactNode {
  const { pin, archive, findObstacle } = useOrganise();
  const unavailable = findObstacle(session);
  const reveal = useReveal(session);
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
      <MenuItems actions={[...useTimelineSessionActions(session), ...useWaysOn(session)]} />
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
