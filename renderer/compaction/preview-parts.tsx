import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";
import { formatPercent, formatTokens } from "../ui/format.ts";

export function Shrink({ before, after, bound }: { before: number; after: number; bound?: boolean }): ReactNode {
  const smaller = after < before;
  return (
    <p className="figures flex items-baseline gap-1 text-lg font-semibold tracking-tight">
      {formatTokens(before)}
      <ArrowRight aria-label="to" className="self-center text-faint" />
      <span className="text-accent">{formatTokens(after, "estimated")}</span>
      <span className={`ms-auto text-sm font-normal tracking-normal ${smaller ? "text-faint" : "text-warning"}`}>
        {smaller ? `${bound ? "about " : ""}${formatPercent(1 - after / before)} smaller` : "no smaller"}
      </span>
    </p>
  );
}

export function PreviewFooter({ notice, children }: { notice?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="flex shrink-0 flex-col gap-2 border-t px-4 py-3">
      {notice}
      <div className="flex items-center justify-end gap-2">{children}</div>
    </div>
  );
}
