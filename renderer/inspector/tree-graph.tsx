import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { EntryKind, TreeRow } from "../../gateway/contract/transcript.ts";

export const TREE_ROW_HEIGHT = 26;
const MIDDLE = TREE_ROW_HEIGHT / 2;
const LANE = 14;
/** Deeper branches share the last lane, so that their text stays in view. */
const MOST_LANES = 8;

const NODE_FILLS: Partial<Record<EntryKind, string>> = {
  user: "fill-chart-user",
  assistant: "fill-chart-assistant",
  toolResult: "fill-chart-tools",
  bash: "fill-chart-tools",
  branchSummary: "fill-chart-summary",
};

function laneX(depth: number): number {
  return LANE / 2 + LANE * Math.min(depth, MOST_LANES);
}

function Node({ row: { count, kind, isLeaf, active }, x }: { row: TreeRow; x: number }): ReactNode {
  const outline = active ? "stroke-accent" : "stroke-faint";
  if (count > 1)
    return <rect x={x - 3} y={MIDDLE - 7} width={6} height={14} rx={3} className={clsx("fill-panel", outline)} />;
  const fill = NODE_FILLS[kind] ?? "fill-chart-system";
  return (
    <>
      {isLeaf && <circle cx={x} cy={MIDDLE} r={6} className="fill-panel stroke-accent" />}
      {kind === "compaction" ? (
        <path d={`M${x} ${MIDDLE - 6}l6 6-6 6-6-6z`} className="fill-chart-summary stroke-panel" />
      ) : (
        <circle
          cx={x}
          cy={MIDDLE}
          r={active ? 4.25 : 3}
          className={active ? `${fill} stroke-panel` : "fill-panel stroke-faint"}
        />
      )}
    </>
  );
}

interface TreeGraphProps {
  row: TreeRow;
  first: boolean;
  /** The active path passes this row on the main line. */
  activeBelow: boolean;
}

/** One row's slice of the graph. The active path is solid and coloured; branches that were left are thin and hollow. */
export function TreeGraph({ row, first, activeBelow }: TreeGraphProps): ReactNode {
  const { depth, opens, closes, active, isLeaf } = row;
  const x = laneX(depth);
  const from = laneX(depth - 1);
  const stroke = (on: boolean): string => (on ? "stroke-accent" : "stroke-line-strong");
  const incoming = opens && depth > 0 ? `M${from} 0Q${from} ${MIDDLE} ${x} ${MIDDLE}` : `M${x} 0V${MIDDLE}`;
  const passing = Array.from({ length: Math.min(depth, MOST_LANES) }, (_, lane) => lane);
  return (
    <svg aria-hidden width={x + LANE / 2} height={TREE_ROW_HEIGHT} fill="none" strokeWidth={1.5} className="shrink-0">
      {passing.map((lane) => (
        <path key={lane} d={`M${laneX(lane)} 0V${TREE_ROW_HEIGHT}`} className={stroke(lane === 0 && activeBelow)} />
      ))}
      {!first && <path d={incoming} className={stroke(active)} />}
      {!closes && <path d={`M${x} ${MIDDLE}V${TREE_ROW_HEIGHT}`} className={stroke(active && !isLeaf)} />}
      <Node row={row} x={x} />
    </svg>
  );
}
