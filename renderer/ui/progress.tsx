import { clsx } from "clsx";
import { LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";

export function Spinner(): ReactNode {
  return <LoaderCircle className="text-faint motion-safe:animate-spin" />;
}

interface ProgressProps {
  label: string;
  /** Without both, the bar shows only that work goes on. */
  done?: number;
  total?: number;
  className?: string;
}

export function Progress({ label, done, total, className }: ProgressProps): ReactNode {
  const percent = done !== undefined && total ? Math.min(100, Math.round((100 * done) / total)) : undefined;
  return (
    <div
      role="progressbar"
      aria-label={label}
      aria-valuenow={percent}
      className={clsx("h-1 overflow-hidden rounded-full bg-selected", className)}
    >
      <div
        className={clsx(
          "h-full rounded-full bg-accent transition-[width]",
          // Standing still, a third of the bar would read as a third of the work.
          percent === undefined && "w-1/3 animate-sweep motion-reduce:w-full motion-reduce:opacity-40",
        )}
        style={percent === undefined ? undefined : { width: `${percent}%` }}
      />
    </div>
  );
}
