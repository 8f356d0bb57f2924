import { findCues } from "./cues.ts";
import { ONE_OFF, RULE_SCORE, type Statement } from "./find-rules.ts";
import { listSettings } from "./settings.ts";
import { type Overlap, SubjectIndex } from "./subject-index.ts";
import { extractTerms } from "./terms.ts";
import { splitWords } from "./words.ts";

/** A statement below this is too faint to be what "that" refers to. */
const PLAUSIBLE_SCORE = 0.25;
const FAINT_SCORE = 0.1;
const MOST_OF_SUBJECT = 0.7;
const NEAR_TURNS = 3;
const RARE_COUNT = 4;
const LIKELY_REVISES = 0.5;
const SURELY_REVISES = 0.8;
const MAX_REVISED = 4;
/** A statement revises its best match, and others that match nearly as well. */
const RIVAL_SHARE = 0.7;
/** A repeat may differ in these and still say the same. */
const FILLERS =
  /\b(?:please|pls|again|also|and|so|oh|ok|okay|btw|remember|reminder|just|the|tolong|ya|bitte|por favor|stp)\b/g;

/** `turn` counts the owner's messages. */
export type PlacedStatement = Statement & { id: string; turn: number };

export type Resolved<T extends PlacedStatement = PlacedStatement> = T & {
  status: "in-force" | "replaced" | "withdrawn" | "withdrawal";
  /** Later statements that may change it, and so must travel with it. */
  revisedBy: string[];
  /** One of those seems to set the same thing anew, so this one is among the first to give way. */
  overtaken?: boolean;
};

/** Sure enough to be listed as a rule, and to raise an alarm when it is lost. */
export function isRule(statement: Pick<Statement, "score">): boolean {
  return statement.score >= RULE_SCORE;
}

/** Says which statements still hold. They come, and are returned, oldest first. */
export function resolveRules<T extends PlacedStatement>(statements: T[]): Resolved<T>[] {
  const resolved = statements.map(
    (statement): Resolved<T> => ({
      ...statement,
      status: statement.withdraws && !isRule(statement) ? "withdrawal" : "in-force",
      revisedBy: [],
    }),
  );
  const terms = statements.map(({ text }) => extractTerms(text));
  const subjects = new SubjectIndex(terms);
  const byWording = new Map<string, Resolved>();
  const recent: Resolved[] = [];
  for (const [index, later] of resolved.entries()) {
    const hasSubject = (terms[index]?.length ?? 0) > 0;
    const wording = normaliseWording(later.text);
    const refersBack =
      (later.withdraws && !hasSubject) || (rateRevising(later) >= PLAUSIBLE_SCORE && pointsBack(later.text));
    // The same words can refer to something else each time.
    const repeated = hasSubject && !refersBack ? byWording.get(wording) : undefined;
    if (repeated && repeated.status !== "withdrawn") revise(repeated, later, "replaced");
    byWording.set(wording, later);

    const matches = subjects
      .findOverlaps(index)
      .flatMap((overlap) => {
        const earlier = resolved[overlap.index];
        return earlier && isLive(earlier) && mayRevise(earlier, later, overlap) ? { earlier, ...overlap } : [];
      })
      .sort((a, b) => rankMatch(b) - rankMatch(a) || b.index - a.index)
      .slice(0, MAX_REVISED);
    const [best] = matches;
    for (const match of matches) {
      if (best && rankMatch(match) < RIVAL_SHARE * rankMatch(best)) break;
      revise(match.earlier, later, isSurelyWithdrawn(match, later) ? "withdrawn" : undefined);
    }
    if (refersBack || (later.status === "withdrawal" && matches.length === 0 && mentionsRule(later.text))) {
      for (const earlier of findReferents(recent, later)) revise(earlier, later);
    }

    subjects.add(index);
    if (later.status === "in-force" && later.score >= PLAUSIBLE_SCORE) recent.push(later);
  }
  markOvertaken(resolved);
  return resolved;
}

/** A rule is overtaken when later ones set everything that it sets. What it revised is then revised by those. */
function markOvertaken(resolved: Resolved[]): void {
  const latest = new Map<string, Resolved>();
  const successors = new Map<string, string[]>();
  for (const statement of resolved.toReversed()) {
    statement.revisedBy = [...new Set(statement.revisedBy.flatMap((id) => successors.get(id) ?? id))];
    if (statement.status !== "in-force" || statement.score < PLAUSIBLE_SCORE) continue;
    const settings = listSettings(statement.text).filter((key) => key.includes(" "));
    const later = settings.flatMap((key) => latest.get(key)?.id ?? []);
    statement.revisedBy = [...new Set([...statement.revisedBy, ...later])];
    if (later.length > 0 && later.length === settings.length) {
      statement.overtaken = true;
      successors.set(statement.id, later);
    }
    if (isRule(statement)) for (const key of settings) if (!latest.has(key)) latest.set(key, statement);
  }
}

type Match = Overlap & { earlier: Resolved };

function revise(earlier: Resolved, later: Resolved, status = earlier.status): void {
  earlier.status = status;
  if (earlier.revisedBy.at(-1) !== later.id) earlier.revisedBy.push(later.id);
}

function isLive({ status }: Resolved): boolean {
  return status === "in-force" || status === "withdrawal";
}

function measureSimilarity({ ofEarlier, ofLater }: Overlap): number {
  return Math.sqrt(ofEarlier * ofLater);
}

function rateRevising({ revises, withdraws }: Statement): number {
  return revises ?? Number(withdraws);
}

/** The more a statement sounds like a revision or a rule, the less of the subject it has to repeat. */
function mayRevise(earlier: Resolved, later: Resolved, overlap: Overlap): boolean {
  if (earlier.turn === later.turn && !later.withdraws) return false;
  if (earlier.score < FAINT_SCORE && !earlier.withdraws) return false;
  const revising = rateRevising(later);
  if (revising === 0 && later.score < ONE_OFF) return false;
  // Chatter on an everyday subject would otherwise pile up on a rule until the two no longer fit.
  if (later.score < PLAUSIBLE_SCORE && revising < FAINT_SCORE && overlap.rarest > RARE_COUNT) return false;
  if (overlap.ofEarlier >= MOST_OF_SUBJECT && overlap.rarest <= RARE_COUNT && revising >= FAINT_SCORE / 2) return true;
  if (!later.withdraws && !isRule(earlier) && !isRule(later) && revising < PLAUSIBLE_SCORE) return false;
  const needed = Math.min(0.75 - 0.42 * later.score, 0.62 - 0.5 * Math.sqrt(revising));
  // A name that hardly occurs elsewhere ties two statements together, however long they are.
  const sharesName = overlap.rarest <= RARE_COUNT && earlier.score >= PLAUSIBLE_SCORE;
  if (sharesName && isRule(earlier) && revising >= LIKELY_REVISES) return true;
  return measureSimilarity(overlap) >= (sharesName && revising >= FAINT_SCORE ? needed / 2 : needed);
}

function rankMatch(match: Match): number {
  return measureSimilarity(match) * (0.3 + match.earlier.score);
}

/** Each must name nearly all of the other's subject, or the withdrawal may be of a part, or an exception. */
function isSurelyWithdrawn({ earlier, ofEarlier, ofLater }: Match, later: Resolved): boolean {
  const isPlainWithdrawal =
    later.status === "withdrawal" && rateRevising(later) >= SURELY_REVISES && later.score < PLAUSIBLE_SCORE;
  return (
    isPlainWithdrawal &&
    earlier.status === "in-force" &&
    ofEarlier >= MOST_OF_SUBJECT &&
    ofLater >= 0.85 &&
    saysRetracted(later.text)
  );
}

/** What "that" may mean: the last sure rule, and the last few plausible ones. */
function findReferents(recent: Resolved[], later: Resolved): Resolved[] {
  const latest = recent.slice(-12).filter(isLive);
  const since = Math.min(later.turn - NEAR_TURNS, latest.at(-1)?.turn ?? 0);
  const near = latest.filter(({ turn }) => turn >= since).slice(-MAX_REVISED);
  return [...latest.filter(isRule).slice(-1), ...near];
}

/** "Don't use emojis any more" and "Don't forget the emoji rule" sound like withdrawals, yet confirm a ban. */
function saysRetracted(text: string): boolean {
  const cues = findCues(splitWords(text)).map(({ cue }) => cue);
  return cues.includes("retract") && !cues.includes("forbid") && !cues.includes("negation") && !/[?？]/.test(text);
}

/** Without this, "Send the invoice now" could pass for the withdrawal of whatever rule came last. */
function mentionsRule(text: string): boolean {
  return findCues(splitWords(text)).some(({ cue }) => cue === "norm" || cue === "earlier" || cue === "retract");
}

function pointsBack(text: string): boolean {
  return findCues(splitWords(text)).some(({ cue }) => cue === "pointsBack");
}

/** Keeps signs, since "C" is not "C++" and "_id" is not "id_". */
function normaliseWording(text: string): string {
  return text
    .toLowerCase()
    .replace(/[.,:!。，！]+(?=\s|$)|['’]/g, "")
    .replace(FILLERS, "")
    .replace(/\s+/g, " ")
    .trim();
}
