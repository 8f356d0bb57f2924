import type { TranscriptAddress } from "../../contract/method.ts";
import type { ExportFormat } from "../../contract/search.ts";
import type { ReadOnlyCore } from "../../core.ts";
import { TimeSlicer } from "../../host/time-slicer.ts";
import { ownTimeline } from "../../sessions/own-history.ts";
import { headOf } from "../../text.ts";
import type { DocumentFormat, DocumentSection } from "./document.ts";
import { html } from "./html.ts";
import { streamJsonl } from "./jsonl.ts";
import { markdown } from "./markdown.ts";
import { Redactor } from "./redact.ts";
import { planChapters, readBranch, readSections } from "./sections.ts";

interface ExportRequest extends TranscriptAddress {
  format: ExportFormat;
  leafId?: string;
}

/** Whatever is wrong with the request fails here, before any output. It reads everything once, to find the secrets. */
export async function startExport(
  core: Pick<ReadOnlyCore, "closing" | "sessions" | "listing">,
  { format, leafId, ...address }: ExportRequest,
): Promise<{ fileName: string; secretCount: number; parts: AsyncIterator<string> }> {
  const { session, transcript } = await core.sessions.open(address);
  const redactor = new Redactor();
  const branch = leafId === undefined ? undefined : await readBranch(transcript, leafId);

  async function findSecretsIn(
    parts: AsyncIterable<unknown>,
  ): Promise<{ title: string; fileName: string; secretCount: number }> {
    const slicer = new TimeSlicer();
    for await (const _part of parts) {
      core.closing.throwIfAborted();
      await slicer.yieldIfDue();
    }
    // Before the title, which may hold the start of one that is counted already.
    const secretCount = redactor.count;
    const title = redactor.mask((await core.listing.summaryOf(session)).title);
    return { title, fileName: nameFile(title, format), secretCount };
  }

  if (format === "jsonl") {
    const readLines = (): AsyncGenerator<string> => streamJsonl(transcript, session.row.sessionId, redactor, branch);
    return { ...(await findSecretsIn(readLines())), parts: readLines() };
  }
  const chapters =
    branch || address.transcriptId
      ? [{ transcript, branch: branch ?? (await readBranch(transcript)) }]
      : await planChapters(await ownTimeline(core.sessions, session));
  const key = redactor.mask(session.key);
  const found = await findSecretsIn(readSections(chapters, redactor));
  return {
    ...found,
    parts: write(format === "md" ? markdown : html, found.title, key, readSections(chapters, redactor)),
  };
}

export function nameFile(title: string, extension: string): string {
  return `${headOf(title.replace(/[^\p{L}\p{N}\p{M}]+/gu, " "), 60).trim() || "session"}.${extension}`;
}

async function* write(
  format: DocumentFormat,
  title: string,
  key: string,
  sections: AsyncIterable<DocumentSection>,
): AsyncGenerator<string> {
  yield format.opening(title, key);
  for await (const section of sections) yield format.section(section);
  yield format.closing;
}
