import type { StoredRecord } from "../../conversation/format.ts";
import type { Block, Speech } from "../../conversation/message.ts";
import { asArray, asRecord, textIn } from "../../json.ts";

const SUMMARY_LEAD = "Another language model started to solve this problem";
/** How injected text begins, for releases that name no kinds. */
const INJECTED = new RegExp(
  `^\\s*(?:<(?:environment_context|user_instructions|user_shell_command|user_action|turn_aborted|skill|subagent_notification|hook_prompt|/?image)\\b|# AGENTS\\.md instructions|${SUMMARY_LEAD})`,
);
/** An editor puts its open files and selection first. */
const EDITOR_CONTEXT = /^\s*# (?:Context from my IDE setup|Files mentioned by the user):.*\n## My request for Codex:/s;

/** What each block of an item's content is, such as "user.text" or "agents_md.instructions". */
export function kindsOf(item: StoredRecord): string[] {
  return asArray(asRecord(item.internal_chat_message_metadata_passthrough).content_item_kinds).map(textIn);
}

/** Undefined for an item in the user's role that no person wrote. */
export function decodeSpeech(item: StoredRecord, blocks: readonly Block[]): Speech | undefined {
  const kinds = kindsOf(item);
  const own = blocks.filter((block, at) => {
    const kind = kinds[at] ?? "unknown";
    return kind === "unknown" ? block.type !== "text" || !INJECTED.test(block.text) : kind.startsWith("user.");
  });
  if (own.length === 0) return undefined;
  const texts = own.flatMap((block) => (block.type === "text" ? block.text.replace(EDITOR_CONTEXT, "") : []));
  const attachments = own.filter(({ type }) => type !== "text").map(({ type }) => (type === "image" ? type : "file"));
  return { origin: "owner", text: texts.join("\n").trim(), attachments };
}

/** Whether an item of a compaction's new history is its summary, whose text the compaction also states. */
export function isSummary(item: StoredRecord, stated: string): boolean {
  if (item.type === "compaction" || item.type === "compaction_summary") return true;
  const text = textIn(asRecord(asArray(item.content)[0]).text);
  return (
    kindsOf(item)[0] === "compaction.summary" || text.startsWith(SUMMARY_LEAD) || (stated !== "" && text === stated)
  );
}
