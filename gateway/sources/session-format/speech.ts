import type { Block, Speech } from "../../conversation/message.ts";
import { asArray, asRecord, asString, textIn } from "../../shared/json.ts";
import { type Audience, isOwner, isVouchedFor, type Sender } from "./owner.ts";
import { dropDirectives, isCommand } from "./slash-commands.ts";
import { separateTypedText, type TypedText } from "./typed-text.ts";

/** What we store under `tidemark` in a user message that we write. */
export interface SpeechMark {
  /** Anything but "person" is no one's own words: "cron", "hook", "heartbeat", "subagent", "notice". */
  origin: string;
  /** In a copy from another program: the part that was typed, if that is not all. */
  typed?: string;
  /** In a group: who wrote it. */
  sender?: string;
  senderId?: string;
  channel?: string;
}

export function senderOfMark({ sender, senderId, channel }: { [Field in keyof SpeechMark]?: unknown }): Sender {
  return { id: asString(senderId), channel: asString(channel), inGroup: typeof sender === "string" };
}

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
  "(session bootstrap)",
  "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>",
  "[Queue overflow]",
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
/** Its earlier releases name the program instead, which is on no list of owners. */
const OWN_CLIENT = /^(?:cli|gateway-client|webchat(?:-ui)?|openclaw-(?:control-ui|tui|macos|ios|android))$/;
/** What precedes a mail or a webhook's payload. */
const FROM_OUTSIDE = /^SECURITY NOTICE: The following content is from an EXTERNAL/m;

export function decodeSpeech(stored: Record<string, unknown>, blocks: readonly Block[], audience: Audience): Speech {
  const prose = blocks.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
  const images = blocks.flatMap(({ type }) => (type === "image" ? [type] : []));
  const mark = asRecord(stored.tidemark);
  if (typeof mark.origin === "string") {
    const sender = asString(mark.sender);
    const person = isOwner(senderOfMark(mark), audience) ? "owner" : "other";
    const origin = mark.origin === "person" ? person : "system";
    return { origin, text: asString(mark.typed) ?? prose, sender, attachments: images, trigger: mark.origin };
  }
  const typed = separateTypedText(prose);
  const fields = { ...stored, ...asRecord(stored.__openclaw) };
  const named = [typed.attachments, mediaIn(fields), images].find(({ length }) => length > 0);
  const attachments = named ?? [];
  const provenance = asRecord(stored.provenance).kind ?? "external_user";
  const onlyWrappers = !typed.text && !named && prose !== "";
  if (provenance !== "external_user" || onlyWrappers || isMachinePrompt(typed.text)) {
    return { origin: "system", text: prose, attachments };
  }
  const sender = senderIn(fields) ?? typed.sender;
  const text = dropDirectives(withoutSender(typed.text, sender));
  if (isCommand(text)) return { origin: "command", text: typed.text, sender, attachments };
  return { origin: isOwnersWords(fields, typed, audience) ? "owner" : "other", text, sender, attachments };
}

/**
 * OpenClaw's own verdict comes first. Its later releases say "no" of everyone until owners are configured, and its
 * earlier ones stored none, so the config's lists count too.
 */
function isOwnersWords(fields: Record<string, unknown>, typed: TypedText, audience: Audience): boolean {
  if (typed.hasOthersWords) return false;
  // Anyone can type a header, so the id in one counts only where nothing is stored.
  const senderId = textIn(fields.senderId) || (fields.senderIsOwner === undefined ? typed.senderId : undefined);
  if (fields.senderIsOwner === true || fields.senderId === OPERATOR_ID) return true;
  const id = senderId && !OWN_CLIENT.test(senderId) ? senderId : undefined;
  const sender = { id, inGroup: audience.isGroup || typed.inGroup };
  return fields.senderIsOwner === false ? isVouchedFor(sender, audience) : isOwner(sender, audience);
}

function isMachinePrompt(text: string): boolean {
  return MACHINE_PROMPTS.some((start) => text.startsWith(start)) || FROM_OUTSIDE.test(text);
}

/** In a group, the text is stored as "#41 Name: words". */
function withoutSender(text: string, sender: string | undefined): string {
  const [lead, name] = /^#\S+ ([^\n:]{1,100}): /.exec(text) ?? [];
  return lead && name === sender ? text.slice(lead.length) : text;
}

function mediaIn({ media, MediaTypes }: Record<string, unknown>): string[] {
  const types = [...asArray(MediaTypes), ...asArray(media).map((item) => asRecord(item).contentType)];
  return types.map((type) => /^(?:image|audio|video)/.exec(textIn(type))?.[0] ?? "file");
}

function senderIn({ senderName, senderLabel, senderUsername, senderId }: Record<string, unknown>): string | undefined {
  if (senderId === OPERATOR_ID || senderId === "gateway-client") return undefined;
  return asString(senderName ?? senderLabel ?? senderUsername ?? senderId);
}
