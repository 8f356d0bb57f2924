import type { Resolved } from "./resolve-rules.ts";

/** The best statements that fit the budget, oldest first. None comes without those that may revise it. */
export function chooseRules<R extends Resolved>(resolved: R[], budget: number, costOf: (statement: R) => number): R[] {
  const byId = new Map(resolved.map((statement) => [statement.id, statement]));
  const chosen = new Set<R>();
  let room = budget;
  const ranked = resolved
    .filter(({ status }) => status === "in-force")
    .sort((a, b) => b.score - a.score || b.turn - a.turn);
  for (const candidate of ranked) {
    if (chosen.has(candidate)) continue;
    const group = new Set([candidate]);
    let cost = 0;
    for (const member of group) {
      cost += costOf(member);
      if (cost > room) break;
      for (const id of member.revisedBy) {
        const reviser = byId.get(id);
        if (reviser && !chosen.has(reviser)) group.add(reviser);
      }
    }
    if (cost > room) continue;
    room -= cost;
    for (const member of group) chosen.add(member);
  }
  return resolved.filter((statement) => chosen.has(statement));
}
