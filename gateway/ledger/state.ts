import { elideAt } from "../text.ts";
import { BYSTANDER } from "./item.ts";
import type { Notes, TypedMessage } from "./notes.ts";
import type { Progress, Quote, Unanswered } from "./progress.ts";
import { renderLine, STATE_HEADING } from "./render.ts";

/** A longer request explains itself, without what the agent had said before it. */
const SHORT_REQUEST_CHARS = 300;
const MIN_LINE_CHARS = 60;
const QUOTED_REPLY =
  /^- (?:Before the last request, the agent said|Last reply|The agent last said):(?:\n(`{3,})\n(.*?)\n\1$| ([^\n]*))/gms;
const UNANSWERED: Record<Unanswered, string> = {
  waiting: "open: it has no finished reply yet",
  failed: "open: the reply to it failed",
  stopped: "the user stopped the reply; go on only if asked",
};

/** A line of the part that says where things stand. */
export interface StateLine {
  label: string;
  text: string;
  /** Its share of the room, where not all fit. */
  weight: number;
  /** The person's message that it quotes. */
  request?: TypedMessage;
}

/**
 * The last request, what it answered, what has been done about it, the last reply, and the errors that stand.
 * `inTail` says which entries the model is given anyway, and `quotableText` what may be quoted of a message.
 */
export function listStateLines(
  { progress, messages }: Notes,
  inTail: (entryId: string) => boolean,
  quotableText: (message: TypedMessage) => string,
): StateLine[] {
  const quote = (label: string, weight: number, said: Quote | undefined): StateLine[] =>
    said && !inTail(said.entryId) ? [{ label, weight, text: said.text }] : [];
  const requests = progress.requests.flatMap((id) => messages.get(id) ?? []);
  const isShort = (requests[0]?.text.length ?? 0) <= SHORT_REQUEST_CHARS;
  // A long one may lose its middle, and the question with it.
  const isPlanLong = (progress.plan?.text.length ?? 0) > SHORT_REQUEST_CHARS;
  const asked = requests.flatMap((request, at): StateLine[] => {
    const text = inTail(request.id) ? "" : quotableText(request);
    return text
      ? [{ label: labelRequest(request, at === requests.length - 1, isPlanLong), text, weight: 4, request }]
      : [];
  });
  return [
    ...quote("Before the last request, the agent said:", 2, isShort ? progress.plan : undefined),
    ...asked,
    ...quote("An automatic prompt, not the user's, is being worked on:", 3, progress.prompt),
    ...listSteps(progress, inTail),
    ...quote(progress.answered ? "Last reply:" : "The agent last said:", 2, progress.reply),
    ...quote("The agent's later reply to an automatic prompt:", 1, progress.promptReply),
    ...progress.failures.flatMap((failure) =>
      quote(`Failed, and not seen to work since (${failure.step}):`, 2, failure),
    ),
  ];
}

function labelRequest(request: TypedMessage, isLast: boolean, withQuestion: boolean): string {
  const { unanswered, bystander, sender, attachments, question } = request;
  const from = [
    sender && `from ${sender}`,
    bystander && BYSTANDER,
    withQuestion && question && `in reply to "${question}"`,
  ];
  const remarks = [...from, attachments && `with ${attachments.join(", ")}`, unanswered && UNANSWERED[unanswered]];
  const said = remarks.filter(Boolean).join("; ").replace(/\s+/g, " ");
  return `${isLast ? "Last request" : "Request"}${said && ` (${said})`}:`;
}

/** Only while work is under way, so that no step is taken twice. */
function listSteps({ steps, answered, prompt }: Progress, inTail: (entryId: string) => boolean): StateLine[] {
  const taken = answered && !prompt ? [] : steps.filter(({ entryId }) => !inTail(entryId));
  const text = taken.map(({ text, result }) => `${text} (${result ?? "no result"})`).join("\n");
  return text ? [{ label: "The latest steps, not to be repeated if done:", text, weight: 1 }] : [];
}

/** In about `maxChars`. Short lines are given whole, and what they leave goes to the long ones. */
export function renderState(lines: readonly StateLine[], maxChars: number, hasTail: boolean): string {
  const sizes = new Map<StateLine, number>();
  let room = maxChars - STATE_HEADING.length - lines.reduce((sum, { label }) => sum + label.length + 4, 0);
  let weights = lines.reduce((sum, { weight }) => sum + weight, 0);
  for (const line of lines.toSorted((a, b) => a.text.length / a.weight - b.text.length / b.weight)) {
    const size = Math.min(line.text.length, Math.floor((room * line.weight) / weights));
    const isWorthSaying = size >= Math.min(line.text.length, MIN_LINE_CHARS);
    if (isWorthSaying || line.request) sizes.set(line, Math.max(size, MIN_LINE_CHARS));
    room -= sizes.has(line) ? size : -line.label.length;
    weights -= line.weight;
  }
  const said = lines.flatMap((line) => {
    const size = sizes.get(line);
    return size ? renderLine(line.label, elideAt(" ", line.text, size)) : [];
  });
  if (hasTail) said.push("The latest messages follow in full.");
  return said.length > 0 ? [STATE_HEADING, ...said].join("\n") : "";
}

/** The agent's words that a rendered state quotes, oldest first. */
export function listQuotedReplies(state: string): string[] {
  return Array.from(state.matchAll(QUOTED_REPLY), ([, , fenced, line]) => fenced ?? line ?? "");
}
