import { isTyped, type Message, proseOf, speechOf, subjectOf, toolCallsOf } from "../../conversation/message.ts";
import { sumOf } from "../../shared/units.ts";
import { previewOf } from "../../text.ts";
import { isFinishedReply } from "../plan.ts";

const MESSAGE_CHARS = 600;
const MAX_STEPS = 12;

/** Safeguard mode's mechanical ending: the last summarised turns, and the start of a turn that the cut splits. */
export function safeguardSuffix(
  summarised: readonly Message[],
  kept: readonly Message[],
  turnCount: number,
  maxChars: number,
): string {
  const starts = summarised.flatMap((message, at) => (message.role === "user" ? [at] : []));
  const split = kept[0] !== undefined && kept[0].role !== "user";
  const splitAt = split ? (starts.pop() ?? 0) : summarised.length;
  const from = turnCount === 0 ? splitAt : (starts.at(-turnCount) ?? 0);
  const recent = summarised
    .slice(from, splitAt)
    .filter((message) => isTyped(speechOf(message)) || isFinishedReply(message));
  const steps = summarised.slice(splitAt).flatMap(describeMessage);
  const sections: [string, string[]][] = [
    ["## Recent turns", recent.flatMap(describeMessage)],
    [
      "## The turn that continues below",
      steps.length > MAX_STEPS ? [...steps.slice(0, 1), ...steps.slice(1 - MAX_STEPS)] : steps,
    ],
  ];
  const lineCount = sumOf(sections.map(([, lines]) => lines.length));
  const chars = Math.min(MESSAGE_CHARS, Math.floor((maxChars - 50) / lineCount) - 3);
  if (chars < 30) return "";
  return sections
    .filter(([, lines]) => lines.length > 0)
    .map(([heading, lines]) => [heading, ...lines.map((line) => `- ${previewOf(line, chars)}`)].join("\n"))
    .join("\n\n");
}

function describeMessage(message: Message): string[] {
  const speech = speechOf(message);
  if (speech) return isTyped(speech) ? [`User: ${speech.text}`] : [];
  if (message.role === "toolResult") return message.isError ? [`That failed: ${proseOf(message)}`] : [];
  if (message.role !== "assistant") return [];
  const said = proseOf(message).trim() ? [`Agent: ${proseOf(message)}`] : [];
  return [...said, ...toolCallsOf(message).map((call) => `Agent ran ${call.name} ${subjectOf(call)}`)];
}
