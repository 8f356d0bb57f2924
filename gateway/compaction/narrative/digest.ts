import type { SizedMessage } from "../../context/meter.ts";
import { type Message, proseOf, subjectOf, type ToolCall, toolCallsOf } from "../../conversation/message.ts";
import { textIn } from "../../json.ts";
import { maskSecrets } from "../../secrets.ts";
import { elideAt, previewOf } from "../../text.ts";
import { sentencesOf, termsOf } from "../ledger/wording.ts";
import { endingOf, newestLines, storyOf, turnsOf } from "./story.ts";

export const DIGEST_HEADING = "# Digest, made without a model";
const EARLIER = "Earlier summary, overtaken by what follows it";
const STORY = "What happened, oldest first";
const FILES_READ = "Files read";
const ENDING = "Where it stopped";
/** Of the digest's size. The story has the rest, and the earlier summary what the story leaves. */
const SHARES = { ending: 0.2, focus: 0.25, filesRead: 0.06, commands: 0.1, earlier: 0.4 };
const MIN_SECTION_CHARS = 40;
const COMMAND_THAT_CHANGES =
  /(?:^|[;&|] *)(?:sudo +)?(?:mv|cp|rm|sed -i|git (?:mv|rm|commit|checkout|switch|merge|reset|push)|cat *>|tee)\b/;

/** An extract of what happened, in about `maxChars`. The user's own words are the ledger's job. */
export function digestOf(
  previous: string | undefined,
  summarised: readonly SizedMessage[],
  maxChars: number,
  focus = "",
): string {
  const messages = summarised.filter(({ omitted }) => !omitted);
  const turns = turnsOf(messages);
  const last = turns.pop();
  const calls = messages.flatMap(toolCallsOf);
  const before = quotedSummary(previous ?? "");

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
    section(heading, maxChars * share, (chars) => newestLines(lines, chars));

  const ending = last ? section(ENDING, maxChars * SHARES.ending, (chars) => endingOf(last, chars)) : "";
  const focused = focus && list(`On "${previewOf(focus, 80)}"`, SHARES.focus, linesAbout(focus, messages));
  const files = list(FILES_READ, SHARES.filesRead, filesRead(calls));
  const commands = list("Commands that changed things", SHARES.commands, changingCommands(calls));
  const heldForEarlier = before ? Math.min(before.length + EARLIER.length + 10, left * SHARES.earlier) : 0;
  const story = section(STORY, left - heldForEarlier, (chars) => storyOf(turns, chars));
  const earlier = section(EARLIER, left, (chars) => elideAt("\n", before, chars));
  return [DIGEST_HEADING, earlier, story, focused, commands, files, ending].join("");
}

/** Its headings go one level down, under ours. An earlier digest loses what was only of the moment. */
function quotedSummary(summary: string): string {
  const isDigest = summary.startsWith(DIGEST_HEADING);
  const body = isDigest ? summary.slice(DIGEST_HEADING.length) : summary;
  const sections = maskSecrets(body).split(/^(?=## )/m);
  return sections
    .filter((section) => !(isDigest && section.startsWith(`## ${FILES_READ}\n`)))
    .map((section) => section.replace(`## ${EARLIER}\n`, "").replace(`## ${ENDING}\n`, "## Then\n"))
    .join("")
    .replace(/^#{1,3} /gm, "### ")
    .trim();
}

/** Each once, the last read last. */
function filesRead(calls: ToolCall[]): string[] {
  const paths = calls.filter(({ name }) => /^read/i.test(name)).map(subjectOf);
  return [...new Set(paths.reverse())].reverse();
}

function changingCommands(calls: ToolCall[]): string[] {
  return calls.map((call) => textIn(call.arguments.command)).filter((command) => COMMAND_THAT_CHANGES.test(command));
}

/** The agent's sentences that share a word with the focus, in order. */
function linesAbout(focus: string, messages: readonly Message[]): string[] {
  const wanted = new Set(termsOf(focus));
  const lines = messages
    .filter(({ role }) => role === "assistant")
    .flatMap((message) => sentencesOf(maskSecrets(proseOf(message))))
    .map(({ text }) => ({ text, shared: termsOf(text).filter((term) => wanted.has(term)) }));
  const counts = new Map<string, number>();
  for (const term of lines.flatMap(({ shared }) => shared)) counts.set(term, (counts.get(term) ?? 0) + 1);
  // A word that is on every other line, such as "the", says nothing of the subject.
  const isTelling = (term: string): boolean => (counts.get(term) ?? 0) <= Math.max(3, lines.length / 10);
  return lines.filter(({ shared }) => shared.some(isTelling)).map(({ text }) => text);
}
