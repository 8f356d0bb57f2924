import type { SessionKind } from "../../contract/sessions.ts";
import { recordsIn } from "../../conversation/format.ts";
import { speechOf } from "../../conversation/message.ts";
import type { SessionRow } from "../../home/store/row.ts";
import type { ParsedKey } from "../../sessions/keys.ts";
import { asString } from "../../shared/json.ts";
import type { TranscriptSource } from "../../sources/reader/source.ts";
import { sessionFormat } from "../../sources/session-format/format.ts";
import type { Audience } from "../../sources/session-format/owner.ts";
import { previewOf } from "../../text.ts";

const TITLE_CHARS = 80;
const OPAQUE_ID = /[\da-f]{8}-[\da-f]{4}-|[\da-f]{16}/i;

const NAME_OF_KIND: Partial<Record<SessionKind, string>> = {
  cron: "Scheduled job",
  hook: "Webhook",
  subagent: "Sub-agent",
  acp: "ACP session",
  probe: "Model check",
  recovered: "Recovered session",
  fork: "Conversation",
};

/** A title from the row or the key alone. Undefined when the key is only an id. */
export function storedTitle(row: SessionRow, key: ParsedKey): string | undefined {
  const label = asString(row.label)?.trim();
  if (label) return label;
  if (key.kind === "main") return "Main";
  const named = [row.subject, row.displayName, row.groupChannel, row.room].map(asString).find(Boolean);
  const thread = key.thread ? ` · ${key.thread.type} ${key.thread.id}` : "";
  if (named && !OPAQUE_ID.test(named)) return previewOf(named, TITLE_CHARS) + thread;
  if (OPAQUE_ID.test(key.rest)) return undefined;
  const chat = key.chatType && [key.channel, key.chatType === "direct" ? "chat with" : key.chatType, key.chatId];
  const words = chat ? chat.filter(Boolean).join(" ") + thread : key.rest.replace(/[-_]/g, " ").replaceAll(":", " · ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export function kindTitle({ kind }: ParsedKey): string {
  return NAME_OF_KIND[kind] ?? "Conversation";
}

/** The first thing that a person asked, if it is near the top of the transcript. */
export async function firstRequest(source: TranscriptSource, audience: Audience): Promise<string | undefined> {
  const end = Math.min((await source.state())?.end ?? 0, source.firstReach / 4);
  let request: string | undefined;
  if (end === 0) return undefined;
  await source.cursor(0).advance(end, ({ text }) => {
    const [record] = request ? [] : recordsIn(text ?? "").records;
    const place = { position: 0, length: 0, index: 0, header: { version: 1 } };
    const message = record && sessionFormat(audience).decode(record, place)[0]?.message;
    const speech = message && speechOf(message);
    if (speech?.origin === "owner") request = previewOf(speech.text, TITLE_CHARS);
    return true;
  });
  return request || undefined;
}
