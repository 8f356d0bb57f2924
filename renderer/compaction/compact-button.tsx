import { ChevronDown, Crosshair, Eye, FoldVertical, Laptop, Settings2, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { getShortcut, useCommand } from "../commands/registry.ts";
import { useActivity } from "../data/home.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { useSessionUnavailable } from "../data/session-abilities.ts";
import { showSettings } from "../settings/section.ts";
import { useContinueActions } from "../sources/continue-actions.ts";
import { setPreview, useView } from "../state/view.ts";
import { Button } from "../ui/button.tsx";
import { openDialog } from "../ui/dialog-host.tsx";
import { Menu, MenuItems } from "../ui/menu.tsx";
import { CompactionProgress } from "./compaction-progress.tsx";
import { FocusDialog } from "./focus-field.tsx";
import { useCompaction } from "./use-compaction.ts";
import { useSummariser } from "./use-summariser.ts";

export function CompactButton({ session }: { session: SessionSummary }): ReactNode {
  const compaction = useCompaction(session.key);
  const summariser = useSummariser(session.key);
  const activity = useActivity({ key: session.key, kind: "compaction" });
  const previewing = useView((view) => view.preview !== undefined);
  // A compaction that cannot be previewed is another program's work, done in one step.
  const cannotPreview = useSessionUnavailable("preview", session);
  const oursToWrite = cannotPreview === undefined;
  const working = compaction.isCompacting || activity !== undefined;
  const archived = session.archived ? "This session is archived." : undefined;
  const blocked = archived ?? (working ? "A compaction is under way." : undefined);
  const messageCount = useGatewayQuery("context.gauge", { key: session.key }).data?.messageCount;
  const empty = messageCount === 0 ? "There is nothing to compact yet." : undefined;
  const cannotCompact = useSessionUnavailable("compact", session);
  const waysOn = useContinueActions(session);
  const unavailable = cannotCompact ?? blocked ?? empty;
  const useModel = summariser?.useModel ?? true;

  const preview = {
    title: "Preview…",
    detail: "Move the cut, edit the summary, see what is lost",
    icon: Eye,
    unavailable: cannotPreview ?? blocked ?? empty,
    run: () => previewing || setPreview({}),
  };
  const focus = {
    title: "Compact with a focus…",
    icon: Crosshair,
    unavailable,
    run: () =>
      openDialog((close) => (
        <FocusDialog
          description={summariser?.description}
          onCompact={(text) => void compaction.compact({ useModel, focus: text })}
          onClose={close}
        />
      )),
  };
  const digest = {
    title: "Compact without a model",
    detail: "An offline summary: instant, free and private",
    icon: Laptop,
    unavailable,
    run: () => void compaction.compact({ useModel: false }),
  };
  const undo = {
    title: "Undo the last compaction",
    detail: "Messages since then move to a side branch",
    icon: Undo2,
    unavailable: useSessionUnavailable("undo", session) ?? blocked,
    run: () => compaction.undo(),
  };
  const settings = { title: "Compaction settings", icon: Settings2, run: () => showSettings("Compaction") };
  const compact = (): void => void compaction.compact({ useModel });
  useCommand({ id: "compact", title: "Compact the session", group: "Session", unavailable, run: compact });
  useCommand({ ...preview, id: "previewCompaction", title: "Preview a compaction", group: "Session" });
  useCommand({ ...undo, id: "undoCompaction", group: "Session" });

  // While the preview is open, it has the main button and the progress.
  const variant = previewing || (unavailable && !working) ? "secondary" : "primary";
  return (
    <div className="relative me-1 flex items-center">
      {summariser && (working || !unavailable) && !previewing && (
        <p title={summariser.description} className="me-2 max-w-32 truncate text-xs text-faint @max-lg:hidden">
          {summariser.useModel ? `with ${summariser.name}` : "without a model"}
        </p>
      )}
      <Button
        variant={variant}
        icon={FoldVertical}
        busy={working}
        unavailable={working ? undefined : unavailable}
        tooltip={summariser?.description}
        shortcut={getShortcut("compact")}
        className="rounded-e-none"
        onClick={compact}
      >
        Compact
      </Button>
      <Menu
        trigger={
          <Button
            variant={variant}
            icon={ChevronDown}
            aria-label="Compaction options"
            className={variant === "secondary" ? "rounded-s-none border-s-0" : "ms-px rounded-s-none"}
          />
        }
      >
        <MenuItems actions={[preview, focus, useModel && oursToWrite && digest]} />
        <MenuItems actions={[undo, !session.unavailable?.compact && settings]} />
        {cannotCompact && <MenuItems actions={waysOn} />}
      </Menu>
      {working && !previewing && (
        <div className="floating absolute -end-16 top-full mt-1.5 flex w-92 animate-appear-late items-center gap-3 py-2 ps-3 pe-2">
          <CompactionProgress activity={activity} className="flex-1" />
          <Button
            size="small"
            unavailable={oursToWrite ? undefined : `${summariser?.name} cannot cancel a compaction.`}
            onClick={compaction.cancel}
          >
            Cancel
          </Button>
        </div>
      )}
    </div>
  );
}
