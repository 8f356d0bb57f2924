import { clsx } from "clsx";
import { ArrowDownToLine, Ellipsis, Scissors, Unlink } from "lucide-react";
import { memo, type ReactNode, useState } from "react";
import type { EntryView } from "../../gateway/contract/transcript.ts";
import { useView } from "../state/view.ts";
import { Divider } from "../ui/layout.tsx";
import { openContextMenu, runAction } from "../ui/menu.tsx";
import { Boundary } from "../ui/states.tsx";
import { EntryBody } from "./entry-body.tsx";
import { KINDS } from "./kinds.ts";
import { holdsEntry, type TranscriptRow } from "./rows.ts";
import { useTranscriptState } from "./transcript-state.ts";
import { useKeepAction } from "./use-keep-action.ts";

const SPACED: EntryView["kind"][] = ["user", "compaction"];
const TOOL = "rounded-sm p-1 text-muted hover:bg-hover hover:text-ink";

/** For the mouse. The keyboard has a shortcut and the menu key. */
function HoverTools({ entry }: { entry: EntryView }): ReactNode {
  const keep = useKeepAction(useTranscriptState().address)(entry);
  return (
    <div className="invisible absolute end-1 top-0.5 z-10 flex rounded-md border bg-raised group-hover/entry:visible">
      {keep?.icon && (
        <button
          type="button"
          tabIndex={-1}
          aria-label={keep.title}
          title={keep.title}
          className={TOOL}
          onClick={() => runAction(keep)}
        >
          <keep.icon />
        </button>
      )}
      <button
        type="button"
        tabIndex={-1}
        aria-label="Entry menu"
        title="More"
        className={TOOL}
        onClick={openContextMenu}
      >
        <Ellipsis />
      </button>
    </div>
  );
}

export function CutDivider({ keepsNothing }: { keepsNothing?: boolean }): ReactNode {
  return (
    <Divider className="font-medium text-accent">
      <Scissors />
      {keepsNothing ? "Everything above will be summarised" : "Above will be summarised · below will be kept"}
    </Divider>
  );
}

interface EntryRowProps {
  row: TranscriptRow;
  /** The previewed compaction would summarise it. */
  toBeSummarised: boolean;
  /** The previewed cut is right above it. */
  cut: boolean;
}

export const EntryRow = memo(function EntryRow({ row, toBeSummarised, cut }: EntryRowProps): ReactNode {
  const { entry } = row;
  const [wasHovered, setWasHovered] = useState(false);
  const selected = useView((view) => holdsEntry(row, view.entryId));
  const pointedAt = useView((view) => !view.preview && holdsEntry(row, view.scrollRequest?.entryId));
  // A record among messages that are sent was never meant for the model, so it gets no mark of having left.
  const isLost = entry.state !== "context" && !(entry.omitted && entry.kind === "event");
  const dimmed = toBeSummarised || isLost;
  const spaced = row.opensTurn || (entry.kind === "assistant" ? entry.injected : SPACED.includes(entry.kind));
  return (
    <div className={clsx(spaced && "pt-2")}>
      {entry.gapBefore && (
        <Divider className="text-warning">
          <Unlink />
          Gap: the entry that came before this one is missing
        </Divider>
      )}
      {entry.firstKept && !cut && (
        <Divider>
          <ArrowDownToLine />
          First kept: the model has what is above only as a summary
        </Divider>
      )}
      {cut && <CutDivider />}
      <article
        data-entry={entry.id}
        data-state={entry.state}
        data-dimmed={dimmed || undefined}
        aria-label={isLost ? `${KINDS[entry.kind].title}, not in context` : KINDS[entry.kind].title}
        aria-current={selected}
        onPointerEnter={() => setWasHovered(true)}
        className={clsx(
          "group/entry relative rounded-lg ps-2 pe-12 text-(--text)",
          dimmed ? "[--text:var(--color-faint)]" : "[--text:var(--color-ink)]",
          entry.kind === "assistant" && "py-px",
          selected && "bg-accent-soft/70 outline-accent -outline-offset-1 group-focus-visible/transcript:outline",
          pointedAt && !selected && "animate-point",
        )}
      >
        {dimmed && entry.kind !== "compaction" && (
          <span className="absolute inset-y-0 -start-1.5 border-s-2 border-dotted border-line-strong/70" />
        )}
        <Boundary>
          <EntryBody row={row} />
        </Boundary>
        {wasHovered && entry.kind !== "compaction" && <HoverTools entry={entry} />}
      </article>
    </div>
  );
});
