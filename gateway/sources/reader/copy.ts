import { contextSpan } from "../../conversation/context.ts";
import { entryOfMessage } from "../../conversation/entry.ts";
import { recordsIn } from "../../conversation/format.ts";
import type { Message } from "../../conversation/message.ts";
import type { Span, TreeNode } from "../../conversation/tree.ts";
import { encodeEntry } from "../session-format/encode.ts";
import { toStoredEntry } from "../session-format/format.ts";
import { newEntryId, type StoredEntry } from "../session-format/stored-entry.ts";
import { inBatches } from "./source.ts";
import type { Transcript } from "./transcript.ts";

/**
 * All of a transcript but its header, in today's version. Lines that need no conversion, unreadable ones too,
 * are passed on as they are, so a copy loses nothing.
 */
export async function* linesToCopy(transcript: Transcript): AsyncGenerator<StoredEntry | string> {
  if (!transcript.isInOurFormat) {
    const tree = await transcript.whole();
    return yield* encodeNodes(transcript, tree.nodes, tree.leafId);
  }
  const { source } = transcript;
  const version = (await transcript.header())?.version ?? 3;
  const spans: Span[] = [];
  await source.cursor(0).advance((await source.state())?.end ?? 0, ({ text, position, length }) => {
    if (text?.trim()) spans.push({ position, length });
    return true;
  });
  let index = 0;
  for (const batch of inBatches(spans)) {
    for (const line of await source.read(batch)) {
      const { records, whole } = recordsIn(line);
      // Records that share a line get one each, so that any reader finds them.
      const isPlain = whole && records.length === 1;
      if (!whole) yield line.trim();
      for (const record of records.filter(({ type }) => type !== "session")) {
        const entry = toStoredEntry(record, { position: 0, length: 0, index, header: { version } });
        if (entry) index++;
        if (whole)
          yield entry && (version < 3 || !isPlain) ? entry : (isPlain && line.trim()) || JSON.stringify(record);
      }
    }
  }
}

/**
 * Another program's entries in our format, with the same contexts. Our compactions keep only a plain tail, so what
 * one of theirs keeps is written again after it.
 */
export async function* encodeNodes(
  transcript: Transcript,
  nodes: readonly TreeNode[],
  leafId?: string | null,
): AsyncGenerator<StoredEntry> {
  const tree = await transcript.whole();
  const lastCopyOf = new Map<string | null | undefined, string>();
  const resolve = (id: string | null | undefined): string | null => lastCopyOf.get(id) ?? id ?? null;
  let at = 0;
  for await (const entry of transcript.read(nodes)) {
    const node = nodes[at++] as TreeNode;
    const keepsByName = node.keptIds !== undefined || node.lastKeptId !== undefined;
    yield encodeEntry(entry, {
      parentId: resolve(node.parentId),
      firstKeptId: keepsByName ? undefined : node.firstKeptId,
    });
    for await (const { id, message } of transcript.read(keepsByName ? contextSpan(tree, node.id).kept : [])) {
      if (!message) continue;
      const copy = entryOfMessage({ ...asCopy(message), entryId: `${node.id}+${id}` });
      yield encodeEntry(copy, { parentId: resolve(node.id), firstKeptId: undefined });
      lastCopyOf.set(node.id, copy.id);
    }
  }
  if (leafId !== undefined && leafId !== (nodes.at(-1)?.id ?? null))
    yield { type: "leaf", id: newEntryId(), parentId: resolve(nodes.at(-1)?.id), targetId: resolve(leafId) };
}

/** It was said once, and its usage measured a context that is gone. */
function asCopy(message: Message): Message {
  if (message.role === "assistant") return { ...message, usage: undefined };
  if (message.role !== "user" && message.role !== "compactionSummary") return message;
  const { entryId, time, blocks } = message;
  return { entryId, time, blocks, role: "custom", customType: "kept", hidden: true };
}
