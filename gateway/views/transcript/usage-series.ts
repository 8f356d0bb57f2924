import type { UsagePoint } from "../../contract/transcript.ts";
import { givesMessage, isBoundary, type Tree, type TreeNode } from "../../conversation/tree.ts";

const MAX_BUCKETS = 200;
/** Between reports the chart goes by stored size, as counting all history would take minutes. */
const BYTES_PER_TOKEN = 4;
const ENVELOPE_BYTES = 180;

export type SeriesPoint = Omit<UsagePoint, "entryId" | "time"> & { node: TreeNode };

/** The context's size along the active branch. Thinning keeps the lowest and highest point of each stretch. */
export function usageSeries(tree: Tree): SeriesPoint[] {
  const line = [...tree.ancestry(tree.leafId)].filter((node) => givesMessage(node) || isBoundary(node)).reverse();
  const lastReportAt = line.findLastIndex(({ reportedTokens }) => reportedTokens > 0);
  const points: SeriesPoint[] = [];
  let tokens = 0;
  line.forEach((node, at) => {
    tokens = node.reportedTokens || (isBoundary(node) || at === 0 ? sizeAfter(line, at) : tokens + roughTokens(node));
    if (!node.reportedTokens && !isBoundary(node) && at > 0 && at < lastReportAt) return;
    const source = node.reportedTokens ? "reported" : "estimated";
    points.push({
      node,
      tokens,
      source,
      position: at / Math.max(1, line.length - 1),
      compaction: node.type === "compaction" || undefined,
    });
  });
  const size = Math.ceil(points.length / MAX_BUCKETS);
  if (size <= 2) return points;
  return Array.from({ length: Math.ceil(points.length / size) }, (_, bucket) => {
    const stretch = points.slice(bucket * size, (bucket + 1) * size);
    const byTokens = stretch.toSorted((a, b) => a.tokens - b.tokens);
    const chosen = [stretch.find(({ compaction }) => compaction) ?? byTokens[0], byTokens.at(-1), points.at(-1)];
    return stretch.filter((point) => chosen.includes(point));
  }).flat();
}

/** Stretches the estimates since the last report or compaction, so that the chart ends where the gauge stands. */
export function endingAt(points: UsagePoint[], tokens: number): UsagePoint[] {
  const anchorAt = points.findLastIndex(({ source, compaction }) => source === "reported" || compaction);
  const anchor = points[anchorAt];
  const base = anchor?.source === "reported" && anchor.tokens <= tokens ? anchor.tokens : 0;
  const stretch = (tokens - base) / ((points.at(-1)?.tokens ?? 0) - base || 1);
  return points.map((point, at) =>
    at >= anchorAt && point.source === "estimated"
      ? { ...point, tokens: Math.round(base + (point.tokens - base) * stretch) }
      : point,
  );
}

function roughTokens({ length }: TreeNode): number {
  return Math.round(Math.max(BYTES_PER_TOKEN, length - ENVELOPE_BYTES) / BYTES_PER_TOKEN);
}

/** At the start or at a boundary: worked back from the next report, which counts the system prompt, else the summary and the kept tail. */
function sizeAfter(line: TreeNode[], at: number): number {
  const boundary = line[at] as TreeNode;
  let added = 0;
  for (let next = at + 1, node = line[next]; node && !isBoundary(node); node = line[++next]) {
    added += roughTokens(node);
    if (node.reportedTokens) return Math.max(1, node.reportedTokens - added);
  }
  const keptFrom =
    boundary.firstKeptId && boundary.firstKeptId !== boundary.id
      ? line.findLastIndex(({ id }) => id === boundary.firstKeptId)
      : -1;
  return line.slice(keptFrom < 0 ? at : keptFrom, at + 1).reduce((sum, node) => sum + roughTokens(node), 0);
}
