import { appendFileSync } from "node:fs";
import { assistant } from "../../../gateway/testing/entries.ts";
import { FileSource } from "../../../gateway/transcript/file-source.ts";
import { Transcript } from "../../../gateway/transcript/transcript.ts";
import { Chain } from "../data/conversation.ts";
import { Writer } from "../data/writer.ts";
import { tellStory } from "../retention/story.ts";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

/**
 * Appends a compaction and a fixed stretch of talk, so that transcripts of any length differ only in their past.
 * Returns the id of a message with a picture.
 */
export async function endWithSameContext(file: string): Promise<string> {
  const chain = new Chain(new Writer("same context"));
  chain.leafId = (await new Transcript(new FileSource(file)).whole()).leafId;
  const stretch = tellStory({ chatter: 10, asides: 1 }).stretches.slice(0, 3).flat();
  const content = [{ type: "image", mimeType: "image/png", data: PIXEL }];
  const picture = [{ type: "message", message: { role: "user", content } }, assistant("A dot.")];
  const entries = [{ type: "compaction", summary: "Earlier work.", firstKeptEntryId: "none" }, ...picture, ...stretch];
  const chained = entries.map((entry) => chain.add(entry));
  appendFileSync(file, chained.map((entry) => `${JSON.stringify(entry)}\n`).join(""));
  return String(chained[1]?.id);
}
