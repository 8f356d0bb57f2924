import type { Entry } from "./entry.ts";
import { parseEntry } from "./scan.ts";
import { inBatches, type Span } from "./source.ts";
import type { Transcript } from "./transcript.ts";

/**
 * All of a transcript but its header, in today's version. Lines that need no conversion, unreadable ones too,
 * are passed on as they are, so a copy loses nothing.
 */
export async function* linesToCopy(transcript: Transcript): AsyncGenerator<Entry | string> {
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
      const entry = parseEntry(line, version, index);
      if (entry?.type === "session") continue;
      if (entry) index++;
      yield entry && version < 3 ? entry : line.trim();
    }
  }
}
