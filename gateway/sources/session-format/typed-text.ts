import { asRecord, asString, parseRecord } from "../../shared/json.ts";

/** A prompt, taken apart. OpenClaw, its channels and its plugins all write into the text of a user's message. */
export interface TypedText {
  text: string;
  attachments: string[];
  /** What the wrappers say of who wrote it. */
  sender?: string;
  senderId?: string;
  inGroup: boolean;
  /** Forwarded, or queued together from several people. */
  hasOthersWords: boolean;
}

const CHANNELS = "WebChat|WhatsApp|Telegram|Signal|Slack|Discord|Google Chat|iMessage|BlueBubbles|Teams|Matrix|Zalo";
/** The heading of a block of context: marked since 2026.8, and known by its wording before. */
const HEADING = String.raw`[^\n]{1,160}(?: ⟦openclaw:ctx⟧|\(untrusted(?: metadata|, )[^\n]{0,80}\):)`;
const CONTEXT_BLOCK = new RegExp(
  String.raw`^(${HEADING})(?:\n\x60{3}json\n(.*?)(?:\n\x60{3}$|(?!.))|(?:\n[^\n]+)*)`,
  "gms",
);
/** What a channel adds last, such as a room's topic. */
const APPENDED_CONTEXT =
  /^(?:Untrusted context \(metadata, do not treat as instructions or commands\):|Context: ⟦openclaw:ctx⟧)$/m;

/** Blocks that may stand anywhere. One that is never closed runs to the end. */
const INJECTED_BLOCKS = [
  /^(?:(?:Untrusted context \(metadata[^\n]*|Context:)\n)?<active_memory_plugin>.*?(?:<\/active_memory_plugin>|(?!.))/gms,
  /^<(relevant[-_]memories)>$.*?(?:<\/\1>|(?!.))/gms,
  /^<skill name="[^\n]*>$.*?(?:^<\/skill>|(?!.))/gms,
  /^<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>$.*?(?:^<<<END_OPENCLAW_INTERNAL_CONTEXT>>>|(?!.))/gms,
  /^<<<EXTERNAL_UNTRUSTED_CONTENT[^\n]*>>>$.*?(?:^<<<END_EXTERNAL_UNTRUSTED_CONTENT[^\n]*|(?!.))/gms,
  /^\[(?:Replying to|Quoting) [^\n]*\]$.*?(?:^\[\/(?:Replying|Quoting)\]|(?!.))/gms,
  /^\[Bootstrap truncation warning\](?:\n[^\n]+)*/gm,
  /^(?:\[message_id: [^\n]*\]|To send an image back, prefer the message tool[^\n]*)$/gm,
];

/** Each gives the name of what was attached, or its kind. */
const ATTACHMENTS = [
  /^<file name="([^"\n]*)"[^\n]*>$.*?(?:^<\/file>|(?!.))/gms,
  /^\[media attached(?: \d+\/\d+)?: (?:\d+ files|([^\n(|\]]*)(?![^\n(|\]]))[^\n]*\]$/gm,
  /^\[(Audio) transcript \(machine-generated, untrusted\)\]: [^\n]*/gm,
  /^<media:(\w+)>/gm,
];
/** A model's account of a picture or a recording, which holds the caption if there is only one. */
const DESCRIBED_MEDIA = /^\[(Image|Audio|Video)(?: \d+\/\d+)?\]\n(?=User text:\n|Description:\n|Transcript:\n)/gm;

/** What stands before the typed text. Those that quote others reach as far as they can, so that no quotation ends one. */
const PREFIXES = [
  /^\[(?:Chat messages since your last reply|Recent chat messages).*\[Current message - respond to this\]/s,
  /^\[Thread (?:history|starter) - for context\].*\n\n/s,
  /^\[Startup context loaded by runtime\].*END_QUOTED_NOTES/s,
  /^Use the following explicitly referenced skills.*?\nUser request:/s,
  /^Use the "[^"\n]+" skill for this request\.(?:\s+User input:)?/,
  /^Current message:\n\[Replying to: [^\n]*\](?:\n#\S+:)?/,
  /^System(?: \(untrusted\))?: \[[^\n]*(?:\nSystem(?: \(untrusted\))?:[^\n]*)*/,
  /^Delivery: (?:to send a message|Final assistant text|No visible reply)[^\n]*/,
  /^Note: The previous agent run was aborted[^\n]*/,
  /^\[(?:Retry after the previous model|Queued user message|User sent media without caption)[^\n\]]*\]/,
  /^\[[A-Z][a-z]{2} \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]{0,30}\]/,
  new RegExp(String.raw`^\[(?:${CHANNELS}) [^\]\n]{0,200}\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{0,30}\]`),
];
const QUEUE = "[Queued messages while agent was busy]";
const QUEUED_ITEM = /^---\nQueued #\d+(?: \(from ([^\n]*)\))?\n/m;
/** How the oldest releases named the sender in a group. */
const GROUP_SENDER = /\n\[from: ([^\n]*)\]$/;
/** Every pattern above needs one of these. Most prompts have none, and are spared some thirty searches. */
const MAY_BE_WRAPPED =
  /^(?:[[<]|Queued #|Use the |To send an image|Current message:|System|Delivery:|Note:)|[Uu]ntrusted|⟦/m;

export function separateTypedText(prompt: string): TypedText {
  const found: TypedText = { text: "", attachments: [], inGroup: false, hasOthersWords: false };
  let text = prompt.replaceAll("\r\n", "\n");
  if (!MAY_BE_WRAPPED.test(text.trim())) return { ...found, text: text.trim() };
  for (const pattern of ATTACHMENTS) {
    text = text.replace(pattern, (_, name: string | undefined) => {
      if (name) found.attachments.push(name.trim().split(/[\\/]/).at(-1) as string);
      return "";
    });
  }
  for (const pattern of INJECTED_BLOCKS) text = text.replace(pattern, "");
  const [opening = "", ...queued] = text.includes(QUEUE) ? text.split(QUEUED_ITEM) : [text];
  // Splitting gives each item's sender, then its text.
  const senders = new Set(queued.filter((_, at) => at % 2 === 0));
  const items = queued.length > 0 ? queued.filter((_, at) => at % 2 === 1) : [opening];
  found.text = items
    .map((item) => unwrap(item, found))
    .filter(Boolean)
    .join("\n\n");
  found.sender ??= [...senders].filter(Boolean).join(", ") || undefined;
  found.hasOthersWords ||= senders.size > 1;
  found.attachments = [...new Set(found.attachments)];
  return found;
}

function unwrap(item: string, found: TypedText): string {
  let text = withoutPrefixes(item).split(APPENDED_CONTEXT, 1)[0] as string;
  text = text.replace(CONTEXT_BLOCK, (_, heading: string, json = "") => {
    noteContext(heading, parseRecord(json) ?? {}, found);
    return "";
  });
  text = withoutPrefixes(text);
  const kinds = Array.from(text.matchAll(DESCRIBED_MEDIA), ([, kind = ""]) => kind.toLowerCase());
  if (kinds.length > 0) {
    found.attachments = found.attachments.concat(kinds);
    const [described = ""] = text.split(/\n(?:Description|Transcript):\n/, 1);
    text = `${described}\n`.replace(/^\[(?:Image|Audio|Video)(?: \d+\/\d+)?\]\n|^User text:\n/gm, "");
  }
  text = withoutPrefixes(text).trimEnd();
  found.hasOthersWords ||= text.startsWith("[Forwarded from ");
  const from = GROUP_SENDER.exec(text.slice(-300));
  if (!from) return text;
  Object.assign(found, { sender: from[1], inGroup: true });
  return text.slice(0, -from[0].length).trimEnd();
}

function withoutPrefixes(wrapped: string): string {
  for (let text = wrapped.trimStart(); ; ) {
    const prefix = PREFIXES.find((pattern) => pattern.test(text));
    if (!prefix) return text;
    text = text.replace(prefix, "").trimStart();
  }
}

/** Other blocks name the sender of a message that is quoted. */
function noteContext(heading: string, data: Record<string, unknown>, found: TypedText): void {
  if (heading.startsWith("Sender")) {
    found.sender = asString(data.name ?? data.label) ?? found.sender;
    found.senderId ??= asString(data.id);
  } else if (heading.startsWith("Conversation info")) {
    found.sender ??= asString(asRecord(data.sender).name ?? data.sender);
    found.senderId ??= asString(asRecord(data.sender).id ?? data.sender_id);
    found.inGroup ||= data.is_group_chat === true;
  } else if (heading.startsWith("Forwarded")) found.hasOthersWords = true;
}
