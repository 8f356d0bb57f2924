import { isTyped, type Message, proseOf, speechOf, toolCallsOf } from "../../conversation/message.ts";
import { fileNameOf } from "../../files/paths.ts";
import { isIdleReply } from "../../ledger/progress.ts";
import { splitSentences } from "../../ledger/rules/sentences.ts";
import { maskSecrets } from "../../secrets.ts";
import { elideAt, pluralise, previewOf } from "../../text.ts";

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

export interface Turn {
  /** The person's message that began it; absent where the system did. */
  requestId?: string;
  request?: string;
  /** The names of the files that the agent set out to change. */
  files: Set<string>;
  /** The agent's last words in it that tell anything, and their entry. */
  reply: string;
  replyId?: string;
}

/** The turns in which something was told or changed. Idle heartbeats and bare acknowledgements are not among them. */
export function listTurns(messages: readonly Message[]): Turn[] {
  let turn: Turn = { files: new Set(), reply: "" };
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
export function tellStory(turns: Turn[], chars: number): string {
  let room = chars;
  const skipped =
    1 +
    turns.findLastIndex((turn) => {
      room -= Math.min(MIN_TURN_CHARS, introduce(turn).length + turn.reply.length + 1);
      return room < 0;
    });
  const shown = turns.slice(skipped);
  const note = skipped > 0 && shown.length > 0 ? `(Left out: ${pluralise(skipped, "earlier turn")}.)\n` : "";
  const lines = new Map<Turn, string>();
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

function introduce({ request, files }: Turn): string {
  const named = [...files].slice(0, MAX_NAMED_FILES).map((name) => previewOf(name, 40));
  if (files.size > named.length) named.push(`${files.size - named.length} more`);
  const asked = request ? `On "${previewOf(request, REQUEST_CHARS)}": ` : "";
  return `- ${asked}${named.length > 0 ? `[worked on ${named.join(", ")}] ` : ""}`;
}

/** A masked list of as many of the last texts as fit. */
export function listNewest(texts: string[], chars: number): string {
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
