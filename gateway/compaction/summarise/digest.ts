import { type Message, proseOf, toolCallsOf } from "../../conversation/message.ts";
import { isRetired } from "../../ledger/choices.ts";
import { isRule } from "../../ledger/rules/resolve-rules.ts";
import { splitSentences } from "../../ledger/rules/sentences.ts";
import { listQuotedReplies } from "../../ledger/state.ts";
import { splitSummary } from "../../ledger/summary.ts";
import { listTerms } from "../../ledger/wording.ts";
import { maskSecrets } from "../../secrets.ts";
import { textIn } from "../../shared/json.ts";
import { elideAt, previewOf } from "../../text.ts";
import type { Job } from "../plan/prepare.ts";
import { listNewest, listTurns, type Turn, tellStory } from "./story.ts";

export const DIGEST_HEADING = "# Digest, made without a model";
const EARLIER = "Earlier summary, overtaken by what follows it";
const STORY = "What the agent reported, oldest first";
const COMMANDS = "Commands that changed things";
/** Of the digest's size. The story has the rest, and the earlier summary what the story leaves. */
const SHARES = { focus: 0.25, commands: 0.1, earlier: 0.4 };
const MIN_SECTION_CHARS = 40;
const RECALLED_CHARS = 200;
const COMMAND_THAT_CHANGES =
  /(?:^|[;&|] *)(?:sudo +)?(?:mv|cp|rm|sed -i|git (?:mv|rm|commit|checkout|switch|merge|reset|push)|cat *>|tee)\b/;
/** The headings under which summarisers, and our earlier digests, put what was true only at that moment. */
const OF_THE_MOMENT =
  /^(?:next (?:steps?|actions?)|optional next step|current (?:task|work|state|status|focus)|in progress|open todos|todos?|pending\b|remaining\b|blocked|recent turns|the turn that continues|files read|where it stopped)/i;

interface DigestJob extends Pick<Job, "previousNarrative" | "ledger" | "notes" | "choices"> {
  plan: Pick<Job["plan"], "summarised" | "previous">;
  request: { focus?: string };
}

/** An extract of what happened, in about `maxChars`. It repeats nothing that the ledger says. */
export function writeDigest(job: DigestJob, maxChars: number): string {
  const { focus } = job.request;
  const messages = job.plan.summarised.filter(({ omitted }) => !omitted);
  const before = quoteSummary(recallPrevious(job));

  let left = maxChars - DIGEST_HEADING.length;
  const section = (heading: string, wanted: number, write: (chars: number) => string): string => {
    const lead = `\n\n## ${heading}\n`;
    const chars = Math.floor(Math.min(left, wanted)) - lead.length;
    const body = chars > MIN_SECTION_CHARS ? write(chars) : "";
    const text = body && lead + body;
    left -= text.length;
    return text;
  };
  const list = (heading: string, share: number, lines: string[]): string =>
    section(heading, maxChars * share, (chars) => listNewest(lines, chars));

  const focused = focus && list(`On "${previewOf(focus, 80)}"`, SHARES.focus, findLinesAbout(focus, messages));
  const commands = list(COMMANDS, SHARES.commands, listChangingCommands(messages));
  const heldForEarlier = before ? Math.min(before.length + EARLIER.length + 10, left * SHARES.earlier) : 0;
  const story = section(STORY, left - heldForEarlier, (chars) => tellStory(chooseTurns(job, messages), chars));
  const earlier = section(EARLIER, left, (chars) => elideAt("\n", before, chars));
  return [DIGEST_HEADING, earlier, story, focused, commands].join("");
}

/** Leaves out what the ledger quotes, and never echoes a rule: that may since have been changed or retired. */
function chooseTurns({ ledger, notes, choices }: DigestJob, messages: readonly Message[]): Turn[] {
  const { plan, reply, promptReply } = notes.progress;
  const quotedReplies = [plan, reply, promptReply].filter(
    (quote) => quote && ledger.state.includes(quote.text.slice(0, 40)),
  );
  const carried = new Set(
    ledger.items.map(({ entryId, kind }) => (kind === "request" || kind === "pin" ? entryId : undefined)),
  );
  const ruling = new Set(ledger.rules.filter((rule) => isRule(rule) || rule.withdraws).map(({ item }) => item.entryId));
  return listTurns(messages).flatMap((turn) => {
    const { requestId = "", files, replyId } = turn;
    const setsRule = ruling.has(requestId) || isRetired(choices, requestId);
    const isSaid = quotedReplies.some((quote) => quote?.entryId === replyId);
    if (files.size === 0 && (isSaid || (setsRule && !/\?/.test(turn.request ?? "") && turn.reply.length < 300)))
      return [];
    const isQuotable = !setsRule && !carried.has(requestId) && /\s|[\u2e80-\uffff]/.test(turn.request?.trim() ?? "");
    return { ...turn, request: isQuotable ? turn.request : undefined, reply: isSaid ? "" : turn.reply };
  });
}

/** An earlier summary without its next steps, which later turns have overtaken. */
export function dropStaleSections(summary: string): string {
  let [staleLevel, isFenced] = [0, false];
  const lines = summary.split("\n").filter((line) => {
    if (line.startsWith("```")) isFenced = !isFenced;
    const [, marks, title = ""] = (!isFenced && /^(#{1,6}|\d+\.(?=.*:$)) +\**(.*)/.exec(line)) || [];
    const level = marks?.startsWith("#") ? marks.length : 6;
    if (marks && (staleLevel === 0 || level <= staleLevel)) staleLevel = OF_THE_MOMENT.test(title) ? level : 0;
    return staleLevel === 0;
  });
  return lines.join("\n").trim();
}

/** An earlier digest left its last replies to the part that said where things stood, and now needs them back. */
function recallPrevious({ plan, previousNarrative = "" }: DigestJob): string {
  if (!plan.previous || !previousNarrative.startsWith(DIGEST_HEADING)) return previousNarrative;
  const replies = listQuotedReplies(splitSummary(proseOf(plan.previous)).state);
  return [previousNarrative, ...replies.map((reply) => `- ${previewOf(reply, RECALLED_CHARS)}`)].join("\n");
}

/** Its headings go one level down, under ours. */
function quoteSummary(summary: string): string {
  return dropStaleSections(maskSecrets(summary).replace(DIGEST_HEADING, "").replace(`## ${EARLIER}\n`, ""))
    .replace(/^#{1,3} /gm, "### ")
    .trim();
}

function listChangingCommands(messages: readonly Message[]): string[] {
  const commands = messages.flatMap(toolCallsOf).map((call) => textIn(call.arguments.command));
  return commands
    .filter((command) => COMMAND_THAT_CHANGES.test(command))
    .map((command) => command.replace(/^cd \S+ && (?:git add \S+ && )?(?=git )/, ""));
}

/** The agent's sentences that share a word with the focus, in order. */
function findLinesAbout(focus: string, messages: readonly Message[]): string[] {
  const wanted = new Set(listTerms(focus));
  const lines = messages
    .filter(({ role }) => role === "assistant")
    .flatMap((message) => splitSentences(maskSecrets(proseOf(message))))
    .map(({ text }) => ({ text, shared: listTerms(text).filter((term) => wanted.has(term)) }));
  const counts = new Map<string, number>();
  for (const term of lines.flatMap(({ shared }) => shared)) counts.set(term, (counts.get(term) ?? 0) + 1);
  // A word that is on every other line says nothing of the subject.
  const isTelling = (term: string): boolean => (counts.get(term) ?? 0) <= Math.max(3, lines.length / 10);
  return lines.filter(({ shared }) => shared.some(isTelling)).map(({ text }) => text);
}
