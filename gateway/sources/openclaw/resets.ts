import { contextSpan } from "../../conversation/context.ts";
import { givesMessage, onActiveBranch, type Tree, type TreeNode } from "../../conversation/tree.ts";
import type { Core } from "../../core.ts";
import { importTranscript } from "../../home/store/import.ts";
import { estimatedUsage } from "../../home/store/row.ts";
import type { Session } from "../../sessions/sources.ts";
import { asString, parseRecord } from "../../shared/json.ts";
import { linesToCopy } from "../reader/copy.ts";
import { LinesSource } from "../reader/lines-source.ts";
import { Transcript } from "../reader/transcript.ts";
import { TRANSCRIPT_VERSION } from "../session-format/stored-entry.ts";

type ImportCore = Pick<Core, "home" | "now" | "config" | "meter" | "models" | "ownership" | "writer">;

interface Part {
  /** Why the part before it ended. */
  resetReason?: string;
  lines: string[];
}

/** The resets on the active branch. */
export function resetsIn(tree: Tree): TreeNode[] {
  return onActiveBranch(tree, "reset");
}

/**
 * OpenClaw 2026.7 does not know `reset` entries, and would send its model everything before one. So the copy is made
 * as 2026.7 resets: a new transcript for each, with the earlier ones on the session's timeline.
 */
export async function importAcrossResets(core: ImportCore, transcript: Transcript, key: string): Promise<Session> {
  const cwd = (await transcript.header())?.cwd;
  const [first, ...later] = await splitAtResets(transcript);
  let session = await importTranscript(core, inMemory(first?.lines ?? [], cwd), key);
  for (const { lines, resetReason } of later) {
    const part = inMemory(lines, cwd);
    const [tree, { tokens }] = await Promise.all([part.whole(), core.meter.measure(part)]);
    const compactionCount = onActiveBranch(tree, "compaction").length;
    const written = await core.writer.writeTranscript(session.key, { entries: lines, cwd, resetReason });
    session = await core.writer.switchTranscript(session, written, () => ({
      ...estimatedUsage(tokens),
      compactionCount,
    }));
  }
  return session;
}

async function splitAtResets(transcript: Transcript): Promise<Part[]> {
  const tree = await transcript.whole();
  const resetIds = new Set(resetsIn(tree).map(({ id }) => id));
  const parts: Part[] = [{ lines: [] }];
  for await (const copied of linesToCopy(transcript)) {
    const line = typeof copied === "string" ? copied : JSON.stringify(copied);
    const reset = line.includes('"reset"') ? parseRecord(line) : undefined;
    const id = asString(reset?.id) ?? "";
    if (!reset || !resetIds.has(id)) {
      parts.at(-1)?.lines.push(line);
      continue;
    }
    const kept = await transcript.entries(contextSpan(tree, id).kept.filter(givesMessage));
    // It keeps the reset's id, so that whatever follows still has its parent.
    const standIn = { type: "custom", id, timestamp: reset.timestamp, customType: "openclaw:reset", data: {} };
    const lines = [...kept, standIn].map((entry, at) =>
      JSON.stringify({ ...entry, parentId: kept[at - 1]?.id ?? null }),
    );
    parts.push({ resetReason: asString(reset.reason) ?? "reset", lines });
  }
  return parts;
}

function inMemory(entries: string[], cwd: string | undefined): Transcript {
  const lines = [JSON.stringify({ type: "session", version: TRANSCRIPT_VERSION, cwd }), ...entries];
  return new Transcript(
    new LinesSource({ transcriptId: "copy", location: "The copy" }, async () => ({ stamp: "fixed", lines })),
  );
}
