import { Archive, ArchiveRestore, Pin, PinOff } from "lucide-react";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { whyNotArchive, whyNotPin } from "../../gateway/shared/pin-and-archive.ts";
import { getShortcut } from "../commands/registry.ts";
import { useHomeStatus } from "../data/home.ts";
import { usePatchSession } from "../data/use-patch.ts";
import type { MenuAction } from "../ui/menu.tsx";
import { showToast } from "../ui/toast.tsx";

export interface Organise {
  /** Why the session cannot be organised now. */
  whyUnavailable(session: SessionSummary): string | undefined;
  pin(session: SessionSummary): MenuAction;
  archive(session: SessionSummary): MenuAction;
  rename(session: SessionSummary, label: string): void;
}

/** Pin, archive and rename, the same from a menu, a key or a button. */
export function useOrganise(): Organise {
  const patch = usePatchSession();
  const ofHome = useHomeStatus()?.unavailable;
  const whyUnavailable = ({ unavailable = ofHome }: Pick<SessionSummary, "unavailable">): string | undefined =>
    unavailable?.organise;
  return {
    whyUnavailable,
    pin: ({ key, pinned, archived, unavailable }) => ({
      title: pinned ? "Unpin" : "Pin",
      icon: pinned ? PinOff : Pin,
      shortcut: getShortcut("togglePin"),
      unavailable: whyUnavailable({ unavailable }) ?? whyNotPin(archived),
      run: () => patch({ key, pinned: !pinned }),
    }),
    archive: ({ key, kind, title, pinned, archived, unavailable }) => ({
      title: archived ? "Unarchive" : "Archive",
      icon: archived ? ArchiveRestore : Archive,
      shortcut: getShortcut("toggleArchive"),
      unavailable: whyUnavailable({ unavailable }) ?? (archived ? undefined : whyNotArchive(kind === "main")),
      run: async () => {
        if (!(await patch({ key, archived: !archived })) || archived) return;
        showToast(`Archived “${title}”.`, { title: "Undo", run: () => patch({ key, archived: false, pinned }) });
      },
    }),
    rename: ({ key, title }, label) => {
      if (label.trim() !== title) void patch({ key, label: label.trim() || null });
    },
  };
}
