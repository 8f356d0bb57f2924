import { clsx } from "clsx";
import { ChevronRight, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { useView } from "../state/view.ts";
import { formatTokens } from "../ui/format.ts";
import { useFold, useIsSearchHit, useTranscriptState } from "./transcript-state.ts";

/** The tokens of one entry or several, in the margin of the nearest positioned box. */
export function MarginTokens({ entryId, className }: { entryId: string | string[]; className?: string }): ReactNode {
  const counts = useTranscriptState().tokens;
  const tokens = [entryId].flat().reduce((sum, id) => sum + (counts[id] ?? 0), 0);
  if (!tokens) return null;
  return (
    <span
      title="Estimated tokens"
      className={clsx(
        "figures absolute start-full w-11 text-end text-xs/6 font-normal select-none",
        tokens >= 5000 ? "text-warning" : "text-faint",
        className,
      )}
    >
      {formatTokens(tokens, "estimated")}
    </span>
  );
}

interface FoldLineProps {
  /** Names it among the transcript's folds. */
  part: string;
  ownerId: string;
  /** The entry whose tokens it shows, and that a click selects, if not its owner. */
  resultId?: string;
  /** Other entries that are inside it. It opens when one is selected. */
  innerIds?: string[];
  icon?: LucideIcon;
  title: string;
  detail?: string;
  code?: boolean;
  badge?: ReactNode;
  children: ReactNode;
}

/** One line that opens on demand: a tool call, thinking, a note. */
export function FoldLine({
  part,
  ownerId,
  resultId,
  innerIds,
  icon: Icon,
  title,
  detail,
  code,
  badge,
  children,
}: FoldLineProps): ReactNode {
  const holdsSelected = useView(({ entryId }) => entryId !== undefined && innerIds?.includes(entryId) === true);
  const [open, toggle] = useFold(`${ownerId} ${part}`, useIsSearchHit(ownerId, resultId) || holdsSelected);
  const selected = useView((view) => resultId !== undefined && view.entryId === resultId);
  return (
    <div data-entry={resultId} data-folding className="relative scroll-mb-4">
      {resultId && <MarginTokens entryId={resultId} />}
      <button
        type="button"
        tabIndex={-1}
        data-fold
        aria-expanded={open}
        onClick={toggle}
        className={clsx(
          "-ms-1 flex h-6 w-[calc(100%+4px)] items-center gap-1.5 rounded-md px-1 text-start text-sm hover:bg-ink/5",
          selected && "bg-ink/5",
        )}
      >
        <ChevronRight className={clsx("size-3! text-faint transition-transform", open && "rotate-90")} />
        {Icon && <Icon className="size-3! text-faint" />}
        <span className="max-w-1/2 shrink-0 truncate font-medium text-(--text)">{title}</span>
        <span dir="auto" className={clsx("min-w-0 truncate text-faint", code && "font-mono text-xs")}>
          {(code || !open) && detail?.slice(0, 300)}
        </span>
        {badge}
      </button>
      {open && <div className="flex flex-col gap-1.5 ps-4.5 pt-0.5 pb-2">{children}</div>}
    </div>
  );
}
