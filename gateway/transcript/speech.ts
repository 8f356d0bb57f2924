import { asRecord, asString, parseRecord } from "../json.ts";
import { type Message, proseOf } from "./message.ts";

/** Who is behind a message in the user's role, and what they typed. */
export interface Speech {
  origin: "person" | "command" | "system";
  text: string;
  sender?: string;
}

/** What we store under `tidemark` in a user message that we write. */
export interface SpeechMark {
  /** Anything but "person" is no one's own words: "cron", "hook", "heartbeat", "subagent", "notice". */
  origin: string;
  sender?: string;
}

/** Named one by one, since "/tmp is full" is a person's words. */
const COMMAND =
  /^\/(?:compact|new|reset|status|context|models?|think(?:ing)?|verbose|reasoning|elevated|fast|stop|help|commands|usage|queue|send|restart|whoami|activation|subagents)(?:@\w+)?(?:[\s:]|$)/i;

/** How OpenClaw's own prompts begin. It marks only some of them in a field. */
const MACHINE_PROMPT =
  /^(?:\[(?:cron:|hook:|Subagent Context\]|Inter-session message\]|OpenClaw heartbeat|System Message\])|Continue the OpenClaw runtime event\.|Read HEARTBEAT\.md|Pre-compaction memory flush|A new session was started via|<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>)/;
const FROM_OUTSIDE = "<<<EXTERNAL_UNTRUSTED_CONTENT";

/** What a channel or the gateway puts before the typed text: metadata blocks and queued notices. */
const ENVELOPE =
  /^(?:[^\n]{1,80}\(untrusted[^\n]{0,40}\):\n```json\n([\s\S]{0,20000}?)\n```|System(?: \(untrusted\))?: \[[^\n]*)\s*/;

export function speechOf(message: Message): Speech | undefined {
  if (message.role !== "user") return undefined;
  const { stored } = message;
  const mark = asRecord(stored.tidemark);
  if (typeof mark.origin === "string") {
    return {
      origin: mark.origin === "person" ? "person" : "system",
      text: proseOf(message),
      sender: asString(mark.sender),
    };
  }
  let text = proseOf(message);
  let sender = senderIn(asRecord(stored.__openclaw)) ?? senderIn(stored);
  for (let envelope = ENVELOPE.exec(text); envelope; envelope = ENVELOPE.exec(text)) {
    const metadata = parseRecord(envelope[1] ?? "") ?? {};
    sender ??= envelope[0].startsWith("Sender") ? asString(metadata.name ?? metadata.label) : asString(metadata.sender);
    text = text.slice(envelope[0].length);
  }
  const provenance = asRecord(stored.provenance).kind ?? "external_user";
  const onlyEnvelope = !text && proseOf(message) !== "";
  if (provenance !== "external_user" || onlyEnvelope || MACHINE_PROMPT.test(text) || text.includes(FROM_OUTSIDE)) {
    return { origin: "system", text: proseOf(message) };
  }
  return { origin: COMMAND.test(text.trim()) ? "command" : "person", text, sender };
}

function senderIn({ senderName, senderLabel, senderUsername, senderId }: Record<string, unknown>): string | undefined {
  return asString(senderName ?? senderLabel ?? senderUsername ?? senderId);
}
