import { z } from "zod";
import { MAX_QUERY_CHARS } from "../../contract/constants.ts";
import { type AgentTool, defineTool, type ToolContext } from "../../home/agent/tools/tool.ts";
import type { SessionDirectory } from "../../sessions/directory.ts";
import { ownTimeline } from "../../sessions/own-history.ts";
import type { SessionTranscript } from "../../sessions/timeline.ts";
import { headOf } from "../../text.ts";
import { scanSession } from "./scan-session.ts";
import { extractSearchableText, isSummary, type SearchableText } from "./searchable-text.ts";
import type { SearchThread } from "./thread.ts";

const NAME = "history";
const MAX_HITS = 20;
/** Kept free for the lines around a result. */
const FRAME_CHARS = 280;

export function historyTool(sessions: SessionDirectory, thread: SearchThread, key: string): AgentTool {
  return defineTool(
    NAME,
    "Search this chat's full past, even compacted or reset, by query words; or read a message by id.",
    z.object({ query: z.string().optional(), id: z.string().optional(), offset: z.number().optional() }),
    async ({ query, id, offset = 0 }, context) => {
      const timeline = await ownTimeline(sessions, await sessions.get(key));
      const skip = Math.max(0, Math.floor(offset));
      if (id) return readMessage(timeline, id, skip, context);
      if (query?.trim()) return listHits(thread, timeline, headOf(query, MAX_QUERY_CHARS), skip, context);
      throw new Error("Give a query to search, or an id to read.");
    },
  );
}

async function listHits(
  thread: SearchThread,
  timeline: SessionTranscript[],
  text: string,
  skip: number,
  { signal, maxChars }: ToolContext,
): Promise<string> {
  const width = Math.min(400, Math.floor(maxChars / 6));
  const lines: string[] = [];
  let [passed, room] = [0, maxChars - FRAME_CHARS];
  const hits = scanSession(thread, { timeline, query: { text, mode: "words" }, width, signal });
  for await (const hit of putSummariesLast(hits)) {
    // Earlier searches hold the same words, and say nothing new.
    if (hit.toolName === NAME || passed++ < skip) continue;
    const line = `${headingOf(hit)}${hit.offset > width ? ` offset=${hit.offset}` : ""}\n${hit.snippet}`;
    room -= line.length + 2;
    if (lines.length === MAX_HITS || (room < 0 && lines.length > 0)) {
      lines.push(`Older matches: repeat with offset=${skip + lines.length}.`);
      break;
    }
    lines.push(line);
  }
  return lines.join("\n\n") || "No message has all of those words. Try fewer.";
}

async function* putSummariesLast<Hit extends Pick<SearchableText, "role">>(
  hits: AsyncIterable<Hit>,
): AsyncGenerator<Hit> {
  const summaries: Hit[] = [];
  for await (const hit of hits) {
    if (isSummary(hit)) summaries.push(hit);
    else yield hit;
  }
  yield* summaries;
}

async function readMessage(
  timeline: SessionTranscript[],
  id: string,
  from: number,
  context: ToolContext,
): Promise<string> {
  for (const { transcript } of timeline.toReversed()) {
    const around = await transcript.query((tree) => {
      const node = tree.find(id);
      if (!node) return undefined;
      const next = tree.nodes.findLast(({ parentId }) => parentId === node.id);
      return { node, links: [node.parentId && `previous id=${node.parentId}`, next && `next id=${next.id}`] };
    });
    if (!around) continue;
    const passage = extractSearchableText(await transcript.get(id)) ?? {
      entryId: id,
      role: around.node.type,
      text: "(no text)",
    };
    const text = headOf(passage.text.slice(from), Math.max(1, context.maxChars - FRAME_CHARS));
    const rest = from + text.length < passage.text.length && `continues at offset=${from + text.length}`;
    return `${headingOf(passage)}\n${text}\n[${[rest, ...around.links].filter(Boolean).join("; ")}]`;
  }
  throw new Error(`This chat has no message ${id}.`);
}

function headingOf({ entryId, role, time }: Omit<SearchableText, "text">): string {
  const date = new Date(time ?? Number.NaN).toJSON()?.slice(0, 16);
  return [`id=${entryId}`, role, date].filter(Boolean).join(" ");
}
