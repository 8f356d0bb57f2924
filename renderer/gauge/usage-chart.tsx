import { scaleLinear } from "d3-scale";
import { area, line } from "d3-shape";
import { type MouseEvent, memo, type ReactNode, useState } from "react";
import type { UsagePoint } from "../../gateway/contract/transcript.ts";
import { revealEntry } from "../state/view.ts";
import { formatTime, formatTokens } from "../ui/format.ts";
import { handleKeys } from "../ui/keys.ts";

/** The drawing is stretched over its box, so its units are percentages. */
const SIZE = 100;
/** More marks than this run together, and the curve's drops show the compactions better. */
const MAX_MARKS = 50;

function x({ position }: UsagePoint): number {
  return position * SIZE;
}

function nearest(points: UsagePoint[], distance: (point: UsagePoint) => number): UsagePoint | undefined {
  return points.toSorted((a, b) => distance(a) - distance(b))[0];
}

function describe({ tokens, source, time, compaction }: UsagePoint): string {
  const size = `${compaction ? "Compacted to " : ""}${formatTokens(tokens, source)}`;
  return time ? `${size} · ${formatTime(time)}` : size;
}

interface UsageChartProps {
  points: UsagePoint[];
  compactAt?: number;
  selected?: { id: string; time?: number };
}

const Curve = memo(function Curve({ points, compactAt }: UsageChartProps): ReactNode {
  const peak = Math.max(1, ...points.map(({ tokens }) => tokens));
  // A threshold far above the curve would flatten it.
  const threshold = compactAt !== undefined && compactAt < peak * 1.5 ? compactAt : undefined;
  const height = scaleLinear([0, Math.max(peak, threshold ?? 0)], [SIZE, 6]);
  const y = ({ tokens }: UsagePoint): number => height(tokens);
  const compactions = points.filter(({ compaction }) => compaction);
  return (
    <>
      <svg
        aria-hidden
        viewBox={`0 0 ${SIZE} ${SIZE}`}
        preserveAspectRatio="none"
        className="size-full overflow-visible **:[vector-effect:non-scaling-stroke]"
      >
        {threshold !== undefined && (
          <path d={`M0 ${height(threshold)}H${SIZE}`} strokeDasharray="2 3" className="stroke-line-strong" />
        )}
        <path d={area(x, SIZE, y)(points) ?? ""} className="fill-accent/8" />
        <path
          d={line(x, y)(points) ?? ""}
          strokeWidth={1.25}
          strokeLinejoin="round"
          className="fill-none stroke-accent"
        />
      </svg>
      {compactions.length <= MAX_MARKS &&
        compactions.map((point) => (
          <span
            key={point.entryId}
            className="absolute size-1.75 -translate-1/2 rotate-45 border border-canvas bg-chart-summary"
            style={{ left: `${x(point)}%`, top: `${y(point)}%` }}
          />
        ))}
    </>
  );
});

/** Context size along the conversation. A click or an arrow key jumps to that point. */
export function UsageChart({ points, compactAt, selected }: UsageChartProps): ReactNode {
  const [hovered, setHovered] = useState<UsagePoint>();
  const time = selected?.time;
  const marked =
    points.find(({ entryId }) => entryId === selected?.id) ??
    (time === undefined ? undefined : nearest(points, (point) => Math.abs((point.time ?? 0) - time)));
  const index = marked ? points.indexOf(marked) : points.length - 1;
  const current = points[index];
  const step = (by: number) => (): void =>
    revealEntry(points[Math.max(0, Math.min(points.length - 1, index + by))]?.entryId);

  function pointAt({ clientX, currentTarget }: MouseEvent): UsagePoint | undefined {
    const { left, width } = currentTarget.getBoundingClientRect();
    return nearest(points, ({ position }) => Math.abs(position - (clientX - left) / width));
  }

  return (
    <div
      role="slider"
      tabIndex={0}
      aria-label="Tokens over time"
      aria-valuenow={index}
      aria-valuemax={points.length - 1}
      aria-valuetext={current && describe(current)}
      className="relative h-full cursor-pointer rounded-xs outline-offset-2 select-none"
      onPointerMove={(event) => setHovered(pointAt(event))}
      onPointerLeave={() => setHovered(undefined)}
      onClick={(event) => revealEntry(pointAt(event)?.entryId)}
      onKeyDown={(event) =>
        handleKeys(event, { ArrowLeft: step(-1), ArrowRight: step(1), Home: step(-Infinity), End: step(Infinity) })
      }
    >
      <Curve points={points} compactAt={compactAt} />
      {marked && <span className="absolute inset-y-0 w-px bg-ink" style={{ left: `${x(marked)}%` }} />}
      {hovered && (
        <span className="pointer-events-none absolute inset-y-0 w-px bg-faint/60" style={{ left: `${x(hovered)}%` }}>
          <span
            className="floating figures absolute top-full mt-1 rounded-md px-2 py-0.5 text-xs"
            style={{ translate: `-${x(hovered)}%` }}
          >
            {describe(hovered)}
          </span>
        </span>
      )}
    </div>
  );
}
