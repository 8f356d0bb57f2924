import type { Resolved } from "./resolve-rules.ts";

/** After so many in a row that don't fit, the room is as good as full. Costing the rest would only take time. */
const MAX_MISFITS = 200;
/** A revision often shares no word with its rule, so whatever sounds like one is worth keeping by itself. */
const LONE_REVISION = 0.7;
const OVERTAKEN = 0.4;

/** The best statements that fit the budget, oldest first. None comes without those that may revise it. */
export function chooseRules<R extends Resolved>(resolved: R[], budget: number, costOf: (statement: R) => number): R[] {
  const byId = new Map(resolved.map((statement) => [statement.id, statement]));
  const costs = new Map<R, number>();
  const taken = new Set<R>();
  let room = budget;
  let misfits = 0;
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
      misfits = 0;
      for (const member of group) taken.add(member);
    } else if (++misfits > MAX_MISFITS) break;
  }
  return resolved.filter((statement) => taken.has(statement) && statement.status !== "replaced");
}

/** Best first, and the newer of two equals. */
function rankCandidates<R extends Resolved>(resolved: R[]): R[] {
  return resolved
    .filter(({ status }) => status === "in-force" || status === "withdrawal")
    .map((statement) => ({ statement, worth: rateWorth(statement) }))
    .reverse()
    .sort((a, b) => b.worth - a.worth)
    .map(({ statement }) => statement);
}

/** Between equals, a short statement leaves room for more. */
function rateWorth({ text, score, revises = 0, overtaken }: Resolved): number {
  const likelihood =
    Math.max(score, Math.max(0, Math.sqrt(revises) - 0.15) * LONE_REVISION) * (overtaken ? OVERTAKEN : 1);
  return likelihood / (text.length + 60) ** (1.05 - likelihood);
}
