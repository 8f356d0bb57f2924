import type { Format } from "../../conversation/format.ts";
import { isBlank, isFailedReply, type Message, proseOf } from "../../conversation/message.ts";
import { SESSION_FORMAT } from "../session-format/format.ts";

/** What `/skill:name` and `@file` put before the typed text. A file can hold the closing tag, so the last one counts. */
const EXPANSIONS = /^(?:\s*<(skill|file) name="[^"\n]*"[^>\n]*>(?:.*<\/\1>|.*))+/s;

/** pi's sessions have the format that OpenClaw took from it, without OpenClaw's channels and conventions. */
export const piFormat: Format = {
  ...SESSION_FORMAT,
  id: "pi",
  decode: (record, place) =>
    SESSION_FORMAT.decode(record, place).map((entry) =>
      entry.type === "message" ? { ...entry, message: asPiSendsIt(entry.message) } : entry,
    ),
};

function asPiSendsIt(message: Message): Message {
  if (message.role === "assistant" && isFailedReply(message)) return { ...message, excluded: true };
  if (message.role !== "user")
    return { ...message, sentAsIs: message.role !== "assistant" || !isBlank(message.blocks) };
  const prose = proseOf(message);
  const text = prose.replace(EXPANSIONS, "").trim();
  return { ...message, speech: { origin: "owner", text, attachments: message.speech.attachments } };
}
