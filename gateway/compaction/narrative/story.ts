import { filesChangedBy } from "../../conversation/changed-files.ts";
import {
  isSilentText,
  isTyped,
  type Message,
  proseOf,
  speechOf,
  subjectOf,
  type ToolResult,
  textOf,
  toolCallsOf,
} from "../../conversation/message.ts";
import { fileNameOf } from "../../files/paths.ts";
import { maskSecrets } from "../../secrets.ts";
import { countOf, elideAt, previewOf } from "../../text.ts";

const MAX_NAMED_STEPS = 6;
const MIN_TURN_CHARS = 160;
const MIN_REPLY_CHARS = 40;
const REQUEST_CHARS = 50;
const LINE_CHARS = 180;
const IDLE_HEARTBEAT = "HEARTBEAT_OK";

export interface Turn {
  /** What a person asked; absent where the system did. */
  request?: string;
  steps: Message[];
  /** The agent's last words in it. */
  reply: string;
}

/** The turns in which something was said or done. */
export function turnsOf(messages: readonly Message[]): Turn[] {
  let turn: Turn = { steps: [], reply: "" };
  const turns = [turn];
  for (const message of messages) {
    const speech = speechOf(message);
    if (speech?.origin === "command") continue;
    if (speech) {
      const request = speech.sender ? `${speech.sender}: ${speech.text}` : speech.text;
      turn = { request: isTyped(speech) ? request : undefined, steps: [], reply: "" };
      turns.push(turn);
    } else {
      turn.steps.push(message);
      const speaks = message.role === "assistant" || message.role === "branchSummary";
      if (speaks) turn.reply = proseOf(message).trim() || turn.reply;
    }
  }
  return turns.filter(isEventful);
}

/** A day of idle heartbeats must not push the conversation out of its own digest. */
function isEventful({ steps, reply }: Turn): boolean {
  const calls = steps.flatMap(toolCallsOf);
  if (reply === IDLE_HEARTBEAT || isSilentText(reply)) return calls.some((call) => filesChangedBy(call).length > 0);
  return reply !== "" || calls.length > 0 || steps.some(({ role }) => role === "bashExecution");
}

/** A line a turn. Short replies are given whole, and what they leave goes to the long ones. */
export function storyOf(turns: Turn[], chars: number): string {
  const shown = newestThatFit(turns, chars);
  const skipped = turns.length - shown.length;
  const note = skipped > 0 && shown.length > 0 ? `(Left out: ${countOf(skipped, "earlier turn")}.)\n` : "";
  const lines = new Map<Turn, string>();
  let left = chars - note.length;
  for (const turn of shown.toSorted((a, b) => a.reply.length - b.reply.length)) {
    const lead = leadOf(turn);
    const share = Math.floor(left / (shown.length - lines.size));
    const line = lead + gistOf(turn.reply, Math.max(MIN_REPLY_CHARS, share - lead.length));
    lines.set(turn, line.trimEnd());
    left -= line.length + 1;
  }
  return note + shown.map((turn) => lines.get(turn)).join("\n");
}

function newestThatFit(turns: Turn[], chars: number): Turn[] {
  let left = chars;
  const lastSkipped = turns.findLastIndex((turn) => {
    left -= Math.min(MIN_TURN_CHARS, leadOf(turn).length + turn.reply.length + 1);
    return left < 0;
  });
  return turns.slice(lastSkipped + 1);
}

function leadOf(turn: Turn): string {
  return `- ${turn.request ? `On "${previewOf(turn.request, REQUEST_CHARS)}": ` : ""}${toolsOf(turn)}`;
}

/** A reply's start says what was found and its end what comes next; code between them is in the files. */
function gistOf(reply: string, chars: number): string {
  const prose = maskSecrets(reply)
    .replace(/```[\s\S]*?(?:```|$)/g, "[code]")
    .replace(/^#+ |\*\*/gm, "")
    .replace(/\s+/g, " ");
  return elideAt(" ", prose.trim(), chars);
}

function toolsOf({ steps }: Turn): string {
  const counts = new Map<string, number>();
  const count = (name: string): unknown => counts.set(name, (counts.get(name) ?? 0) + 1);
  for (const step of steps) {
    if (step.role === "bashExecution") count("the user's shell");
    for (const call of toolCallsOf(step)) {
      const files = counts.size < MAX_NAMED_STEPS ? filesChangedBy(call).map(fileNameOf) : [];
      count([call.name, ...files].join(" "));
    }
  }
  const named = Array.from(counts, ([name, times]) => `${previewOf(name, 40)} ×${times}`);
  return named.length > 0 ? `[${named.join(", ")}] ` : "";
}

/** The last turn in more detail: the steps that are done, so that none is run again, and the last words. */
export function endingOf(turn: Turn, chars: number): string {
  const asked = turn.request ? `On "${previewOf(turn.request, Math.min(100, Math.floor(chars / 4)))}":` : "";
  const done = newestLines(stepsOf(turn), chars / 2);
  const lead = "The agent last said: ";
  const replyChars = Math.max(MIN_REPLY_CHARS, chars - asked.length - done.length - lead.length);
  const said = turn.reply && lead + elideAt(" ", maskSecrets(turn.reply), replyChars);
  return [asked, done, said].filter(Boolean).join("\n");
}

function stepsOf({ steps }: Turn): string[] {
  const results = new Map(steps.filter((step) => step.role === "toolResult").map((step) => [step.toolCallId, step]));
  return steps.flatMap((step) =>
    step.role === "bashExecution"
      ? `The user ran ${textOf(step)}`
      : toolCallsOf(step).map(
          (call) => `${call.name} ${previewOf(subjectOf(call), 80)} (${outcomeOf(results.get(call.id))})`,
        ),
  );
}

function outcomeOf(result: ToolResult | undefined): string {
  if (!result) return "no result";
  return `${result.isError ? "failed" : "done"}: ${previewOf(proseOf(result), 80)}`;
}

/** A masked list of as many of the last texts as fit. */
export function newestLines(texts: string[], chars: number): string {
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
