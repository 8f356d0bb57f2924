import type { ReactNode } from "react";
import { formatCount } from "../../gateway/shared/format-number.ts";
import { useActivity } from "../data/home.ts";
import { formatPercent } from "../ui/format.ts";
import { Progress } from "../ui/progress.tsx";
import type { Results } from "./use-results.ts";

/** Says why hits may be missing, if they may; else how to use the palette. */
export function PaletteFooter({ results: { found, error } }: { results: Results }): ReactNode {
  const { done, total } = useActivity({ kind: "indexing" }) ?? {};
  const [problem, ...others] = error ? [error.message] : (found?.problems ?? []);
  const indexing = found?.complete === false && (total !== undefined || !problem);
  return (
    <div className="flex min-h-8 shrink-0 items-center gap-3 border-t px-4 py-1 text-xs text-muted">
      {indexing && (
        <>
          <span role="status">Indexing your history. More results may follow.</span>
          <Progress label="Indexing" done={done} total={total} className="ms-auto w-32" />
          <span className="figures w-8 text-end">{total ? formatPercent((done ?? 0) / total) : ""}</span>
        </>
      )}
      {!indexing && problem && (
        <span role="alert" className="line-clamp-2 wrap-anywhere text-warning">
          {problem} {others.length > 0 && `And ${formatCount(others.length, "more problem")}.`}
        </span>
      )}
      {!indexing && !problem && (
        <>
          <span>↑↓ to choose · Enter to open · Esc to close</span>
          <span className="ms-auto">“Quotes” find a phrase</span>
        </>
      )}
    </div>
  );
}
