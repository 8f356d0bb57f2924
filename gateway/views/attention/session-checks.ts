import type { Handlers } from "../../contract/gateway.ts";
import type { Rule } from "../../contract/rules.ts";
import type { SessionSummary } from "../../contract/sessions.ts";
import { contextSpan } from "../../conversation/context.ts";
import { findFailure } from "../../conversation/entry.ts";
import type { ReadOnlyCore } from "../../core.ts";
import { maskSecrets } from "../../secrets.ts";
import type { Session } from "../../sessions/sources.ts";
import { formatCount } from "../../shared/format-number.ts";
import { previewOf } from "../../text.ts";
import type { AttentionFinding } from "./finding.ts";

/** Of the size at which a session is compacted. */
const NEAR_LIMIT = 0.9;
/** Of the window, where that size is not known. */
const NEAR_WINDOW = 0.8;
const ERROR_CHARS = 200;
const RULE_CHARS = 400;

export interface CheckParts extends Pick<ReadOnlyCore, "sessions" | "contexts" | "recounts" | "additions"> {
  listRules: Handlers["rules.list"];
}

/** What a check says of a session, before it is given the session's name. */
export type SessionProblem = Pick<AttentionFinding, "kind" | "reason" | "remedy" | "causes" | "entryId" | "rules">;

/** Protection adds its text just after a compaction, or with the next request. Until a reply, nothing is lost. */
export async function awaitsProtection({ sessions, additions }: CheckParts, session: Session): Promise<boolean> {
  if (!(await additions.isOn(session))) return false;
  const { later } = await sessions.transcriptOf(session).query((tree) => contextSpan(tree));
  return !later.some(({ detail }) => detail === "assistant");
}

export async function checkRules(
  { listRules }: CheckParts,
  { key, row }: Session,
): Promise<SessionProblem | undefined> {
  const { rules, delivers, encrypted } = await listRules({ key });
  // A summary that says it in other words still tells the model, and what is kept goes with the next turn.
  const isLost = ({ kind, inContext, overtaken, rewordedAs, kept }: Rule): boolean =>
    kind === "rule" && !inContext && !overtaken && !rewordedAs && !(kept && delivers);
  const lost = rules.filter(isLost);
  if (lost.length === 0) return undefined;
  const counted = formatCount(lost.length, "rule");
  return {
    kind: "rules",
    reason: encrypted
      ? `The model may lack ${counted} of yours: the summary is encrypted, and cannot be checked.`
      : `Since a compaction, the model lacks ${counted} of yours.`,
    remedy: delivers ? "keep" : "protect",
    rules: lost.map(({ id, text }) => ({ id, text: text.length > RULE_CHARS ? previewOf(text, RULE_CHARS) : text })),
    causes: lost.map(({ id }) => `${row.sessionId} ${id}`),
  };
}

/** The index reads in file order, so the conversation may since have moved to another branch. */
export async function checkFailure(
  { sessions }: CheckParts,
  session: Session,
  entryId: string,
): Promise<SessionProblem | undefined> {
  const transcript = sessions.transcriptOf(session);
  const isLast = await transcript.query((tree) => {
    for (const { id, detail } of tree.ancestry(tree.leafId))
      if (id === entryId || detail === "user" || detail === "assistant") return id === entryId;
    return false;
  });
  if (!isLast) return undefined;
  const error = previewOf(maskSecrets(findFailure(await transcript.get(entryId)) ?? ""), ERROR_CHARS);
  const reason = error ? `The last turn failed: ${error}` : "The last turn failed.";
  return { kind: "turn", reason, remedy: "open", entryId, causes: [`${session.row.sessionId} ${entryId}`] };
}

export async function checkFullness(
  { recounts, contexts }: CheckParts,
  { agent, agentId, row }: Session,
  stored: SessionSummary,
): Promise<SessionProblem | undefined> {
  const { tokens, window, windowNote, compactionCount } = await recounts.apply(stored);
  if (!tokens || !window) return undefined;
  const limits = agent.capabilities.ofHome ? await contexts.limits(window, { agentId, fixedTokens: 0 }) : null;
  const compactAt = limits?.compactAt;
  if (tokens < (compactAt ? compactAt * NEAR_LIMIT : window * NEAR_WINDOW)) return undefined;
  const percent = (count: number): string => `${Math.round((100 * count) / window)}%`;
  const size = windowNote
    ? `The context is ${percent(tokens)} of this model's usual window.`
    : `The context is ${percent(tokens)} full.`;
  let outlook = compactAt ? `It is compacted at ${percent(compactAt)}.` : "It is not compacted automatically.";
  if (!limits) outlook = `${agent.source.name} may compact it soon.`;
  return {
    kind: "full",
    reason: `${size} ${outlook}`,
    remedy: limits && !limits.program ? "compact" : "handoff",
    causes: [`${row.sessionId} ${compactionCount}`],
  };
}
