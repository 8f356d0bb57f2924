import { appendFileSync } from "node:fs";
import { FileSource } from "../../../gateway/sources/reader/file-source.ts";
import { Transcript } from "../../../gateway/sources/reader/transcript.ts";
import { assistant } from "../../../gateway/testing/entries.ts";
import { Chain, writeTurn } from "../data/conversation.ts";
import { times, Writer } from "../data/writer.ts";

const TURNS = 20;
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

/**
 * Appends a compaction and a fixed stretch of talk, so that transcripts of any length differ only in their past.
 * Returns the id of a message with a picture.
 */
export async function endWithSameContext(file: string): Promise<string> {
  const writer = new Writer("same context");
  const chain = new Chain(writer);
  chain.leafId = (await new Transcript(new FileSource(file)).whole()).leafId;
  const stretch = times(TURNS, (index) => [...writeTurn(writer, index)]).flat();
  const content = [{ type: "image", mimeType: "image/png", data: PIXEL }];
  const picture = [{ type: "message", message: { role: "user", content } }, assistant("A plan of the warehouse.")];
  const entries = [{ type: "compaction", summary: "Earlier work.", firstKeptEntryId: "none" }, ...picture, ...stretch];
  const chained = entries.map((entry) => chain.add(entry));
  appendFileSync(file, chained.map((entry) => `${JSON.stringify(entry)}\n`).join(""));
  return String(chained[1]?.id);
}
