import type { Header } from "../../conversation/format.ts";
import type { Tree } from "../../conversation/tree.ts";
import { formatCount } from "../../shared/format-number.ts";
import type { Scan } from "./scan.ts";
import type { SourceState, TranscriptSource } from "./source.ts";

const NEWEST_KNOWN_VERSION = 4;

/** What is wrong with a transcript, in sentences for the user. */
export function describeProblems(
  source: TranscriptSource,
  state: SourceState | undefined,
  header: Header | undefined,
  scan: Scan | undefined,
): string[] {
  const problems = source.problem ? [source.problem] : [];
  if (!state) return [...problems, `The transcript ${source.transcriptId} is missing.`];
  if (!header && state.bytes > 0) problems.push("The first line is not a session header.");
  if (header && header.version > NEWEST_KNOWN_VERSION) {
    problems.push(`This is transcript version ${header.version}, which is newer than Tidemark knows.`);
  }
  if (!scan) return problems;
  if (scan.badLineCount > 0) {
    const where = scan.from === 0 ? `, starting at line ${scan.firstBadLine}` : "";
    const why = scan.exceeded ? ` A line may hold ${scan.exceeded} at most.` : "";
    problems.push(`Skipped ${formatCount(scan.badLineCount, "unreadable line")}${where}.${why}`);
  }
  if (scan.tornEnd) problems.push("The last line is incomplete and was skipped.");
  return scan.from === 0 ? [...problems, ...linkProblems(scan.tree)] : problems;
}

function linkProblems(tree: Tree): string[] {
  const problems: string[] = [];
  const orphans = tree.unlinked.filter((node) => tree.hasMissingParent(node));
  if (orphans.length > 0) {
    problems.push(
      `The parent of ${formatCount(orphans.length, "entry", "entries")} is missing, first that of ${orphans[0]?.id}. ` +
        "The model's context stops at such a gap.",
    );
  }
  const looped = findCycle(tree);
  if (looped) problems.push(`The parent links form a cycle at entry ${looped}; each entry is read once.`);
  return problems;
}

function findCycle(tree: Tree): string | undefined {
  const cleared = new Set<string>();
  for (const start of tree.unlinked) {
    const line = new Set<string>();
    for (let node = tree.find(start.id); node && !cleared.has(node.id); node = tree.parentOf(node)) {
      if (line.has(node.id)) return node.id;
      line.add(node.id);
    }
    for (const id of line) cleared.add(id);
  }
  return undefined;
}
