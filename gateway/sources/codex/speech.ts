import type { StoredRecord } from "../../conversation/format.ts";
import type { Block, Speech } from "../../conversation/message.ts";
import { asArray, asRecord, textIn } from "../../shared/json.ts";

const SUMMARY_LEAD = "Another language model started to solve this problem";
/** The elements in which Codex and its apps inject text. An app's heartbeats and pages are marked as typed. */
const ELEMENTS = [
  "environment_context|user_instructions|user_shell_command|user_action|turn_aborted|skill|subagent_notification",
  "hook_prompt|(?:recommended_)?plugins|goal_context|codex_(?:internal_context|delegation)|realtime_delegation",
  "heartbeat|in-app-browser-context|external_\\w+|ide_\\w+|system-reminder",
].join("|");
/** The tags around a picture are blocks of their own. */
const LEADING_ELEMENT = new RegExp(`\\s*(?:</?image\\b[^>]*>$|<(${ELEMENTS})[\\s>].*?</\\1>)`, "gsy");
/** How other injected text begins. */
const INJECTED = new RegExp(
  `^\\s*(?:# AGENTS\\.md instructions|${SUMMARY_LEAD}|Codex (?:could not read|cannot attach) |Warning: (?:apply_patch was requested|The maximum number of unified exec))`,
);
/** An editor or app puts its open files, selection and pages first, under headings of their own. */
const APP_CONTEXT = /^\s*(?:#.*\n)?## My request(?: for Codex)?:/s;

/** What each block of an item's content is, such as "user.text" or "agents_md.instructions". */
export function listContentKinds(item: StoredRecord): string[] {
  return asArray(asRecord(item.internal_chat_message_metadata_passthrough).content_item_kinds).map(textIn);
}

/** Undefined for an item in the user's role that no person wrote. */
export function decodeSpeech(item: StoredRecord, blocks: readonly Block[]): Speech | undefined {
  const kinds = listContentKinds(item);
  const own = blocks.filter((block, at) => {
    const kind = kinds[at] ?? "unknown";
    return (kind === "unknown" || kind.startsWith("user.")) && (block.type !== "text" || !INJECTED.test(block.text));
  });
  const texts = own
    .map((block) => (block.type === "text" ? block.text.replace(LEADING_ELEMENT, "").replace(APP_CONTEXT, "") : ""))
    .filter((text) => text.trim());
  const attachments = own.filter(({ type }) => type !== "text").map(({ type }) => (type === "image" ? type : "file"));
  if (texts.length === 0 && attachments.length === 0) return undefined;
  return { origin: "owner", text: texts.join("\n").trim(), attachments };
}

/** Whether an item of a compaction's new history is its summary, whose text the compaction also states. */
export function isSummary(item: StoredRecord, stated: string): boolean {
  if (item.type === "compaction" || item.type === "compaction_summary") return true;
  const text = textIn(asRecord(asArray(item.content)[0]).text);
  return (
    listContentKinds(item)[0] === "compaction.summary" ||
    text.startsWith(SUMMARY_LEAD) ||
    (stated !== "" && text === stated)
  );
}
