import type { Block, Speech } from "../conversation/message.ts";
import { asRecord, asString, parseRecord } from "../json.ts";

/** What we store under `tidemark` in a user message that we write. */
export interface SpeechMark {
  /** Anything but "person" is no one's own words: "cron", "hook", "heartbeat", "subagent", "notice". */
  origin: string;
  sender?: string;
}

/** Named one by one, since "/tmp is full" is a person's words. */
const COMMAND_NAMES = `compact new reset status context models? think(?:ing)? verbose reasoning elevated fast stop help
  commands usage queue send restart whoami activation subagents approve allowlist config debug exec tools tts`;
const COMMAND = new RegExp(`^/(?:${COMMAND_NAMES.split(/\s+/).join("|")})(?:@\\w+)?(?:[\\s:]|$)`, "i");

/** How OpenClaw's own prompts begin. It marks only some of them in a field. */
const MACHINE_PROMPTS = [
  "[cron:",
  "[hook:",
  "[OpenClaw ",
  "[Subagent ",
  "[Inter-session message]",
  "[Internal task completion event]",
  "[System Message]",
  "[System] ",
  "[User sent media without caption]",
  "(session bootstrap)",
  "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>",
  "A new session was started via",
  "A scheduled cron ",
  "A scheduled reminder has been triggered",
  "An async command completion event",
  "An async command did not run",
  "An async command the user already approved",
  "An async command you ran earlier",
  "Continue the OpenClaw runtime event.",
  "Pre-compaction memory flush",
  "Read HEARTBEAT.md if it exists",
];
/** What OpenClaw calls whoever uses its own window or command line. */
const OPERATOR_ID = "gateway-owner";
const FROM_OUTSIDE = "<<<EXTERNAL_UNTRUSTED_CONTENT";

/** What a channel or OpenClaw puts before the typed text. */
const ENVELOPES = [
  /^[^\n]{1,80}\(untrusted[^\n]{0,60}\):\n```json\n([\s\S]{0,100000}?)\n```/,
  /^Untrusted context \(metadata[^\n]*\n<active_memory_plugin>[\s\S]*?<\/active_memory_plugin>/,
  /^[^\n]{1,80}\(untrusted, (?:chronological|for context)[^\n]{0,80}\):(?:\n[^\n]+)*/,
  /^\[Chat messages since your last reply[\s\S]*?\[Current message - respond to this\]/,
  /^System(?: \(untrusted\))?: \[[^\n]*/,
  /^Delivery: (?:to send a message|Final assistant text|No visible reply)[^\n]*/,
  /^Note: The previous agent run was aborted[^\n]*/,
  /^\[(?:Retry after the previous model|Queued (?:messages while|user message)|media attached)[^\n]*\]/,
  /^\[[A-Z][a-z]{2} \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]{0,30}\]/,
];
/** What a channel adds after it, such as a room's topic. */
const APPENDED_CONTEXT = "\nUntrusted context (metadata, do not treat as instructions or commands):\n";

export function decodeSpeech(stored: Record<string, unknown>, blocks: readonly Block[]): Speech {
  const prose = blocks.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
  const attachments = blocks.flatMap(({ type }) => (type === "image" ? [type] : []));
  const mark = asRecord(stored.tidemark);
  if (typeof mark.origin === "string") {
    const origin = mark.origin === "person" ? "owner" : "system";
    return { origin, text: prose, sender: asString(mark.sender), attachments, trigger: mark.origin };
  }
  const { text, sender } = unwrap(prose);
  const provenance = asRecord(stored.provenance).kind ?? "external_user";
  const onlyEnvelope = !text && prose !== "";
  if (provenance !== "external_user" || onlyEnvelope || isMachinePrompt(text))
    return { origin: "system", text: prose, attachments };
  return {
    origin: COMMAND.test(text.trim()) ? "command" : "owner",
    text,
    attachments,
    sender: senderIn(asRecord(stored.__openclaw)) ?? senderIn(stored) ?? sender,
  };
}

function isMachinePrompt(text: string): boolean {
  return MACHINE_PROMPTS.some((start) => text.startsWith(start)) || text.includes(FROM_OUTSIDE);
}

/** The text inside its envelopes, and the sender that they name. */
function unwrap(prose: string): { text: string; sender?: string } {
  let text = prose;
  let sender: string | undefined;
  for (let envelope = envelopeOf(text); envelope; envelope = envelopeOf(text)) {
    const metadata = parseRecord(envelope[1] ?? "") ?? {};
    // Other blocks name the sender of a message that is quoted or forwarded.
    if (text.startsWith("Sender")) sender = asString(metadata.name ?? metadata.label) ?? sender;
    if (text.startsWith("Conversation")) sender ??= asString(asRecord(metadata.sender).name ?? metadata.sender);
    text = text.slice(envelope[0].length).trimStart();
  }
  const end = text.indexOf(APPENDED_CONTEXT);
  return { text: end < 0 ? text : text.slice(0, end).trimEnd(), sender };
}

function envelopeOf(text: string): RegExpExecArray | null | undefined {
  return ENVELOPES.find((envelope) => envelope.test(text))?.exec(text);
}

function senderIn({ senderName, senderLabel, senderUsername, senderId }: Record<string, unknown>): string | undefined {
  if (senderId === OPERATOR_ID) return undefined;
  return asString(senderName ?? senderLabel ?? senderUsername ?? senderId);
}
