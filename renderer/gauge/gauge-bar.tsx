import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { ContextGauge } from "../../gateway/contract/context.ts";
import { formatTokens } from "../ui/format.ts";
import { Tooltip } from "../ui/tooltip.tsx";
import { CATEGORIES, presentCategories } from "./categories.ts";

interface GaugeBarProps {
  gauge: ContextGauge;
  /** The size that the previewed compaction would leave. */
  predicted?: number;
}

/** The window as a bar, filled by category and marked where the flush and the compaction start. */
export function GaugeBar({
  gauge: { tokens, tokensSource, window, budget, categories },
  predicted,
}: GaugeBarProps): ReactNode {
  const whole = Math.max(window ?? 0, tokens, 1);
  const share = (part: number): string => `${(100 * Math.min(part, whole)) / whole}%`;
  const place = (part: number): string => share(window ? part : Math.min(part, whole) / 2);
  const marks = [
    { name: "Saving notes", at: budget?.flushAt, style: "border-dotted border-faint" },
    { name: "Automatic compaction", at: budget?.compactAt, style: "border-muted" },
    { name: "End of the context window", at: window && tokens > window ? window : undefined, style: "border-danger" },
  ];
  return (
    // biome-ignore lint/a11y/useSemanticElements: a native meter cannot be stacked or marked
    <div
      role="meter"
      aria-label="Context in use"
      aria-valuenow={tokens}
      aria-valuemax={whole}
      aria-valuetext={`${formatTokens(tokens)} of ${window ? formatTokens(window) : "an unknown window"}, ${tokensSource}`}
      className="relative h-2"
    >
      {/* With no window, a bar that reached the edge would read as full. */}
      {!window && (
        <span className="absolute inset-y-0 end-0 w-1/2 border-y border-dashed border-line-strong mask-r-from-0%" />
      )}
      <div
        className="flex h-full overflow-hidden rounded-[3px] bg-selected"
        style={{ width: window ? undefined : "50%" }}
      >
        {presentCategories(categories).map((category) => (
          <Tooltip
            key={category}
            content={`${CATEGORIES[category].title}: ${formatTokens(categories[category], "estimated")}`}
          >
            <span
              className={clsx(
                "transition-[width] duration-300",
                categories[category] > whole / 100 && "border-e border-canvas",
                CATEGORIES[category].fill,
              )}
              style={{ width: share(categories[category]) }}
            />
          </Tooltip>
        ))}
      </div>
      {predicted !== undefined && (
        <span
          className="absolute -inset-y-0.75 border-s-2 border-accent bg-canvas/70 transition-[left]"
          style={{ left: place(predicted), right: `calc(100% - ${place(tokens)})` }}
        />
      )}
      {marks.map(
        ({ name, at, style }) =>
          typeof at === "number" && (
            <Tooltip key={name} content={`${name} at ${formatTokens(at)}`}>
              <span className="absolute -inset-y-0.75 -ms-1 w-2 ps-0.75" style={{ left: place(at) }}>
                <span className={clsx("block h-full border-s-[1.5px]", style)} />
              </span>
            </Tooltip>
          ),
      )}
    </div>
  );
}
