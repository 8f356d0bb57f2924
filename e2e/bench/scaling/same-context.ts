import { appendFileSync } from "node:fs";
import { FileSource } from "../../../gateway/transcript/file-source.ts";
import { Transcript } from "../../../gateway/transcript/transcript.ts";
import { Chain } from "../data/conversation.ts";
import { Writer } from "../data/writer.ts";
import { tellStory } from "../retention/story.ts";

/** Appends a compaction and a fixed stretch of talk, so that transcripts of any length differ only in their past. */
export async function endWithSameContext(file: string): Promise<void> {
  const chain = new Chain(new Writer("same context"));
  chain.leafId = (await new Transcript(new FileSource(file)).whole()).leafId;
  const stretch = tellStory({ chatter: 10, asides: 1 }).stretches.slice(0, 3).flat();
  const entries = [{ type: "compaction", summary: "Earlier work.", firstKeptEntryId: "none" }, ...stretch];
  appendFileSync(file, entries.map((entry) => `${JSON.stringify(chain.add(entry))}\n`).join(""));
}
