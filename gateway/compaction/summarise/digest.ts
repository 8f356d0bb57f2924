import { isTyped, type Message, proseOf, speechOf, toolCallsOf } from "../../conversation/message.ts";
import { fileNameOf } from "../../files/paths.ts";
import { isRetired } from "../../ledger/choices.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { isIdleReply } from "../../ledger/progress.ts";
import { isRule } from "../../ledger/rules/resolve-rules.ts";
import { splitSentences } from "../../ledger/rules/sentences.ts";
import { listQuotedReplies } from "../../ledger/state.ts";
import { splitSummary } from "../../ledger/summary.ts";
import { listTerms } from "../../ledger/wording.ts";
import type { NotesAndChoices } from "../../rules/service.ts";
import { maskSecrets } from "../../secrets.ts";
import { formatCount } from "../../shared/format-number.ts";
import { textIn } from "../../shared/json.ts";
import { elideAt, previewOf } from "../../text.ts";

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
const MAX_NAMED_FILES = 4;
const MIN_TURN_CHARS = 160;
const MAX_TURN_CHARS = 700;
const REQUEST_CHARS = 60;
const LINE_CHARS = 180;
/** An opening such as "Perfect!" or "Got it." tells nothing. */
const EXCLAMATION =
  /^(?:[^\s\d\u2e80-\uffff]+|[^\d]{1,20}[!！]|(?:got it|all (?:done|set|good)|will do|no problem|i see)\.?)$/i;
/** A last sentence such as "Now let me check:" only leads to a tool call. */
const ANNOUNCEMENT = /(?:^|(?<=[.!?\n]))(?:[^.!?\n]|\.(?=\S)){1,200}:$/;

interface DigestInput extends NotesAndChoices {
  messages: readonly Message[];
  ledger: Ledger;
  previousSummary?: string;
  focus?: string;
}

interface PastTurn {
  /** The person's message that began it; absent where the system did. */
  requestId?: string;
  request?: string;
  /** The names of the files that the agent set out to change. */
  files: Set<string>;
  /** The agent's last words in it that tell anything, and their entry. */
  reply: string;
  replyId?: string;
}

/** An extract of what happened, in about `maxChars`. It repeats nothing that the ledger says. */
export function writeDigest(input: DigestInput, maxChars: number): string {
  const { messages, focus } = input;
  const before = quoteSummary(recallPrevious(input.previousSummary));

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
  const story = section(STORY, left - heldForEarlier, (chars) => describeTurns(chooseTurns(input), chars));
  const earlier = section(EARLIER, left, (chars) => elideAt("\n", before, chars));
  return [DIGEST_HEADING, earlier, story, focused, commands].join("");
}

/** Leaves out what the ledger quotes, and never echoes a rule: that may since have been changed or retired. */
function chooseTurns({ messages, ledger, notes, choices }: DigestInput): PastTurn[] {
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

/** The turns in which something was told or changed. Idle heartbeats and bare acknowledgements are not among them. */
function listTurns(messages: readonly Message[]): PastTurn[] {
  let turn: PastTurn = { files: new Set(), reply: "" };
  const turns = [turn];
  for (const message of messages) {
    const speech = speechOf(message);
    if (speech && speech.origin !== "command") {
      const asked = isTyped(speech) ? { requestId: message.entryId, request: speech.text } : {};
      turn = { ...asked, files: new Set(), reply: "" };
      turns.push(turn);
    } else if (message.role === "assistant" || message.role === "branchSummary") {
      const said = isIdleReply(proseOf(message)) ? "" : distil(proseOf(message));
      // Words between steps tell less than any closing words.
      if (said && (toolCallsOf(message).length === 0 || !turn.reply))
        [turn.reply, turn.replyId] = [said, message.entryId];
      for (const { path } of message.role === "assistant" ? message.changes : []) turn.files.add(fileNameOf(path));
    }
  }
  return turns.filter(({ reply, files }) => reply !== "" || files.size > 0);
}

/** A reply as one line, without its exclamations. Its code is in the files. */
function distil(reply: string): string {
  const prose = reply
    .replace(/```[\s\S]*?(?:```|$)/g, "[code]")
    .replace(/^#+ |^[-*] |\*\*/gm, "")
    .trim()
    .replace(ANNOUNCEMENT, "");
  const opening = splitSentences(prose.slice(0, 300));
  const first = opening.find(({ text }) => !EXCLAMATION.test(text));
  return first || prose.length > 300 ? prose.slice(first?.start ?? 0).replace(/\s+/g, " ") : "";
}

/** A line a turn. Short replies are given whole, and what they leave goes to the long ones. */
function describeTurns(turns: PastTurn[], chars: number): string {
  let room = chars;
  const skipped =
    1 +
    turns.findLastIndex((turn) => {
      room -= Math.min(MIN_TURN_CHARS, introduce(turn).length + turn.reply.length + 1);
      return room < 0;
    });
  const shown = turns.slice(skipped);
  const note = skipped > 0 && shown.length > 0 ? `(Left out: ${formatCount(skipped, "earlier turn")}.)\n` : "";
  const lines = new Map<PastTurn, string>();
  room = chars - note.length;
  for (const turn of shown.toSorted((a, b) => a.reply.length - b.reply.length)) {
    const lead = introduce(turn);
    const share = Math.min(MAX_TURN_CHARS, Math.floor(room / (shown.length - lines.size)));
    const line = lead + elideAt(" ", maskSecrets(turn.reply), Math.max(40, share - lead.length));
    lines.set(turn, line.trimEnd());
    room -= line.length + 1;
  }
  return note + shown.map((turn) => lines.get(turn)).join("\n");
}

function introduce({ request, files }: PastTurn): string {
  const named = [...files].slice(0, MAX_NAMED_FILES).map((name) => previewOf(name, 40));
  if (files.size > named.length) named.push(`${files.size - named.length} more`);
  const asked = request ? `On "${previewOf(request, REQUEST_CHARS)}": ` : "";
  return `- ${asked}${named.length > 0 ? `[worked on ${named.join(", ")}] ` : ""}`;
}

/** A masked list of as many of the last texts as fit. */
function listNewest(texts: string[], chars: number): string {
  const lines: string[] = [];
  let left = chars;
  for (const text of texts.toReversed()) {
    const line = `- ${previewOf(text, LINE_CHARS)}`;
    left -= line.length + 1;
    if (left < 0) break;
    lines.unshift(line);
  }
  return lines.join("\n");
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
function recallPrevious(summary: string | undefined): string {
  if (summary === undefined) return "";
  const { narrative, state } = splitSummary(summary);
  if (!narrative.startsWith(DIGEST_HEADING)) return narrative;
  return [narrative, ...listQuotedReplies(state).map((reply) => `- ${previewOf(reply, RECALLED_CHARS)}`)].join("\n");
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
