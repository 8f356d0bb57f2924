import type { Statement } from "./find-rules.ts";
import { splitWords } from "./words.ts";

const RULE_SCORE = 0.6;

/** `turn` counts the owner's messages. */
export type PlacedStatement = Statement & { id: string; turn: number };

export type Resolved<T extends PlacedStatement = PlacedStatement> = T & {
  status: "in-force" | "replaced" | "withdrawn" | "withdrawal";
  /** Later statements that may change it, and so must travel with it. */
  revisedBy: string[];
};

/** Sure enough to be listed as a rule, and to raise an alarm when it is lost. */
export function isRule(statement: Pick<Statement, "score">): boolean {
  return statement.score >= RULE_SCORE;
}

/** Says which statements still hold. They come, and are returned, oldest first. */
export function resolveRules<T extends PlacedStatement>(statements: T[]): Resolved<T>[] {
  const latest = new Map<string, Resolved<T>>();
  let lastRule: Resolved<T> | undefined;
  return statements.map((statement) => {
    const status = statement.withdraws && !isRule(statement) ? "withdrawal" : "in-force";
    const resolved: Resolved<T> = { ...statement, status, revisedBy: [] };
    const wording = splitWords(statement.text).join(" ");
    const repeated = latest.get(wording);
    if (repeated) {
      repeated.status = "replaced";
      repeated.revisedBy.push(statement.id);
    }
    latest.set(wording, resolved);
    if (statement.withdraws) lastRule?.revisedBy.push(statement.id);
    if (isRule(statement)) lastRule = resolved;
    return resolved;
  });
}
