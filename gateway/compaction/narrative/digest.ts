import type { SizedMessage } from "../../context/meter.ts";
import { fileNameOf } from "../../files/paths.ts";
import { textIn } from "../../json.ts";
import { maskSecrets } from "../../secrets.ts";
import { elide, previewOf } from "../../text.ts";
import { type Message, proseOf, subjectOf, textOf, toolCallsOf } from "../../transcript/message.ts";
import { speechOf } from "../../transcript/speech.ts";
import { filesChangedBy } from "../ledger/changed-files.ts";
import { sentencesOf, termsOf } from "../ledger/passages.ts";

export const DIGEST_HEADING = "# Digest, made without a model";
const COMMAND_THAT_CHANGES =
  /(?:^|[;&|] *)(?:sudo +)?(?:mv|cp|rm|sed -i|git (?:mv|rm|commit|checkout|switch|merge|reset|push)|cat *>|tee)\b/;
const EARLIER = "Earlier summary, overtaken by what follows it";
const MAX_NAMED_STEPS = 6;
const MIN_TURN_CHARS = 160;

interface Turn {
  request?: string;
  steps: Message[];
}

/** An extract of what happened, in about `maxChars`. The user's own words are the ledger's job. */
export function digestOf(
  previous: string | undefined,
  summarised: readonly SizedMessage[],
  maxChars: number,
  focus?: string,
): string {
  const messages = summarised.filter(({ omitted }) => !omitted);
  const turns = turnsOf(messages);
  const calls = messages.flatMap(toolCallsOf);
  const read = calls.filter(({ name }) => /^read/i.test(name)).map(subjectOf);
  const commands = calls
    .map(({ arguments: { command } }) => textIn(command))
    .filter((command) => COMMAND_THAT_CHANGES.test(command));
  const last = turns.at(-1);
  let left = maxChars - DIGEST_HEADING.length;
  const section = (heading: string, share: number, write: (chars: number) => string): string => {
    const chars = Math.floor(Math.min(left, maxChars * share)) - heading.length - 6;
    const body = chars > 40 ? write(chars) : "";
    left -= body ? body.length + heading.length + 6 : 0;
    return body && `## ${heading}\n${body}`;
  };
  const ending = section("Where it stopped", 0.2, (chars) => (last ? endingOf(last, chars) : ""));
  const earlier = section(EARLIER, 0.3, (chars) => (previous ? quotedSummary(previous, chars) : ""));
  const focused = section(`On "${previewOf(focus ?? "", 80)}"`, 0.25, (chars) =>
    focus ? newestLines(linesAbout(focus, messages), chars) : "",
  );
  const files = section("Files read", 0.06, (chars) => newestLines([...new Set(read.reverse())].reverse(), chars));
  const shell = section("Commands that changed things", 0.1, (chars) => newestLines(commands, chars));
  const story = section("What happened, oldest first", 1, (chars) =>
    storyOf(
      turns.filter((turn) => turn !== last),
      chars,
    ),
  );
  return maskSecrets([DIGEST_HEADING, earlier, story, focused, shell, files, ending].filter(Boolean).join("\n\n"));
}

/** The agent's sentences that share a word with the focus, in order. */
function linesAbout(focus: string, messages: readonly Message[]): string[] {
  const wanted = termsOf(focus);
  const lines = messages
    .filter(({ role }) => role === "assistant")
    .flatMap((message) => sentencesOf(proseOf(message).slice(0, 50_000)));
  const shared = lines.map((line) => termsOf(line).filter((term) => wanted.includes(term)));
  // A word that is on every other line, such as "the", says nothing of the subject.
  const telling = wanted.filter(
    (term) => shared.filter((terms) => terms.includes(term)).length <= Math.max(3, lines.length / 10),
  );
  return lines.filter((_, at) => shared[at]?.some((term) => telling.includes(term)));
}

function turnsOf(messages: readonly Message[]): Turn[] {
  const turns: Turn[] = [{ steps: [] }];
  for (const message of messages) {
    const speech = speechOf(message);
    if (!speech) turns.at(-1)?.steps.push(message);
    else if (speech.origin !== "command")
      turns.push({ request: speech.origin === "person" ? speech.text : undefined, steps: [] });
  }
  return turns.filter((turn) => replyOf(turn) || turn.steps.some(({ role }) => role !== "assistant"));
}

/** Its headings go one level down, under ours. */
function quotedSummary(summary: string, chars: number): string {
  const body = summary
    .replace(DIGEST_HEADING, "")
    .replace(new RegExp(`^#+ ${EARLIER}$`, "gm"), "")
    .trim();
  return elide(body.replace(/^#{1,3} /gm, "### "), chars - 40);
}

function replyOf({ steps }: Turn): string {
  return (
    steps
      .filter(({ role }) => role === "assistant" || role === "branchSummary")
      .map(proseOf)
      .findLast((text) => text.trim()) ?? ""
  );
}

/** Short replies are given whole, and what they leave goes to the long ones. If even that is too much, the oldest go. */
function storyOf(turns: Turn[], chars: number): string {
  const shown = turns.slice(Math.max(0, turns.length - Math.floor(chars / MIN_TURN_CHARS)));
  const lines = new Map<Turn, string>();
  let left = chars - 40;
  shown
    .toSorted((a, b) => replyOf(a).length - replyOf(b).length)
    .forEach((turn, at) => {
      const lead = `- ${turn.request ? `On "${previewOf(turn.request, 50)}": ` : ""}${toolsOf(turn)}`;
      const line = lead + gistOf(replyOf(turn), Math.max(40, Math.floor(left / (shown.length - at)) - lead.length));
      lines.set(turn, line);
      left -= line.length + 1;
    });
  const skipped =
    turns.length > shown.length && shown.length > 0
      ? [`(${turns.length - shown.length} earlier turns are left out.)`]
      : [];
  return [...skipped, ...shown.map((turn) => lines.get(turn))].join("\n");
}

/** A reply's start says what was found and its end what comes next; code between them is in the files. */
function gistOf(reply: string, chars: number): string {
  const prose = reply
    .slice(0, 50_000)
    .replace(/```[\s\S]*?(?:```|$)/g, "[code]")
    .replace(/^#+ |\*\*/gm, "")
    .replace(/\s+/g, " ")
    .trim();
  return elide(maskSecrets(prose), chars).replace(/\S*\n.*\n\S*/, "…");
}

function toolsOf({ steps }: Turn): string {
  const counts = new Map<string, number>();
  for (const call of steps.flatMap(toolCallsOf)) {
    const files = counts.size < MAX_NAMED_STEPS ? filesChangedBy(call).map(fileNameOf) : [];
    const name = [call.name, ...files].join(" ");
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return counts.size > 0
    ? `[${Array.from(counts, ([name, count]) => `${previewOf(name, 40)} ×${count}`).join(", ")}] `
    : "";
}

/** The last turn in more detail: the steps that are done, so that none is run again, and the last words. */
function endingOf(turn: Turn, chars: number): string {
  const results = new Map(turn.steps.map((step) => [step.stored.toolCallId, step]));
  const steps = turn.steps.flatMap((step) => {
    if (step.role === "bashExecution") return `The user ran ${textOf(step)}`;
    return toolCallsOf(step).map((call) => {
      const result = results.get(call.id);
      const outcome = result
        ? `${result.stored.isError ? "failed" : "done"}: ${previewOf(proseOf(result), 80)}`
        : "no result";
      return `${call.name} ${previewOf(subjectOf(call), 80)} (${outcome})`;
    });
  });
  const asked = turn.request ? `On "${previewOf(turn.request, Math.min(100, chars / 4))}":` : "";
  const done = newestLines(steps, chars / 2);
  const reply =
    replyOf(turn) &&
    `The agent last said: ${elide(replyOf(turn), Math.max(40, chars - asked.length - done.length - 60))}`;
  return [asked, done, reply].filter(Boolean).join("\n");
}

function newestLines(texts: string[], chars: number): string {
  const lines: string[] = [];
  let left = chars;
  for (const text of texts.toReversed()) {
    const line = `- ${previewOf(text, 180)}`;
    left -= line.length + 1;
    if (left < 0) break;
    lines.unshift(line);
  }
  return lines.join("\n");
}
