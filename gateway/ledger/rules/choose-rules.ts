import { isRule, type Resolved } from "./resolve-rules.ts";

/** After so many in a row that don't fit, the room is as good as full. Costing the rest would only take time. */
const MAX_SKIPPED = 200;
/**
 * Most revisions share no word with their rule, so whatever sounds like one is kept by itself. A slight chance counts for
 * more than it would for a rule, since missing a revision leaves something untrue in the context.
 */
const REVISION_EXPONENT = 0.6;
const OVERHEAD_CHARS = 40;
const OVERTAKEN = 0.4;

/** The best statements that fit the budget, oldest first. None comes without those that may revise it. */
export function chooseRules<R extends Resolved>(resolved: R[], budget: number, costOf: (statement: R) => number): R[] {
  const byId = new Map(resolved.map((statement) => [statement.id, statement]));
  const costs = new Map<R, number>();
  const taken = new Set<R>();
  let room = budget;
  let skipped = 0;
  for (const candidate of rankCandidates(resolved)) {
    if (taken.has(candidate)) continue;
    const group = new Set([candidate]);
    let cost = 0;
    for (const member of group) {
      // A repeat speaks for the statement that it replaced.
      if (!costs.has(member)) costs.set(member, member.status === "replaced" ? 0 : costOf(member));
      cost += costs.get(member) ?? 0;
      if (cost > room) break;
      for (const id of member.revisedBy) {
        const reviser = byId.get(id);
        if (reviser && !taken.has(reviser)) group.add(reviser);
      }
    }
    if (cost <= room) {
      room -= cost;
      skipped = 0;
      for (const member of group) taken.add(member);
    } else if (++skipped > MAX_SKIPPED) break;
  }
  return resolved.filter((statement) => taken.has(statement) && statement.status !== "replaced");
}

/** Best first, and the newer of two equals. */
function rankCandidates<R extends Resolved>(resolved: R[]): R[] {
  return resolved
    .filter(({ status }) => status === "in-force" || status === "withdrawal")
    .map((statement) => ({ statement, priority: ratePriority(statement) }))
    .reverse()
    .sort((a, b) => b.priority - a.priority)
    .map(({ statement }) => statement);
}

/** Sure rules come first. Otherwise it is the expected value of each character, which is always below 1. */
function ratePriority({ text, score, revises = 0, overtaken }: Resolved): number {
  const value = (score + revises ** REVISION_EXPONENT) * (overtaken ? OVERTAKEN : 1);
  return Number(isRule({ score }) && !overtaken) + value / (text.length + OVERHEAD_CHARS);
}
