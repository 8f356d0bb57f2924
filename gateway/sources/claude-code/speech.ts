import type { StoredRecord } from "../../conversation/format.ts";
import type { Block, Speech } from "../../conversation/message.ts";
import { asRecord } from "../../shared/json.ts";

/** What Claude Code or an editor puts beside the typed text. One that is never closed runs to the end. */
const INJECTED = /^[ \t]*<(system-reminder|ide_\w+|user-prompt-submit-hook)>.*?(?:<\/\1>|(?!.))/gms;
const COMMAND = /^<(?:command-(?:name|message)|bash-input)>/;
/** Older releases mark none of these in a field. */
const MACHINE_TEXT =
  /^(?:<(?:local-command-|bash-|task-notification>|teammate-message|channel |tick>)|\[Request interrupted by user|Caveat: The messages below)/;

export function decodeSpeech(record: StoredRecord, blocks: readonly Block[]): Speech {
  const prose = blocks.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
  const attachments = blocks.flatMap((block) => {
    if (block.type === "unknown") return "document";
    return block.type === "image" ? "image" : [];
  });
  const text = prose.replace(INJECTED, "").trim();
  const isMarked = record.isMeta || record.isSidechain || (asRecord(record.origin).kind ?? "human") !== "human";
  if (!isMarked && COMMAND.test(text)) return { origin: "command", text: commandIn(text), attachments };
  if (isMarked || MACHINE_TEXT.test(text) || (!text && attachments.length === 0))
    return { origin: "system", text: prose, attachments };
  return { origin: "owner", text, attachments };
}

/** As it was typed. */
function commandIn(text: string): string {
  const inside = (tag: string): string | undefined => text.split(`<${tag}>`, 2)[1]?.split(`</${tag}>`, 1)[0];
  const shell = inside("bash-input");
  return shell === undefined ? `${inside("command-name") ?? ""} ${inside("command-args") ?? ""}`.trim() : `!${shell}`;
}
