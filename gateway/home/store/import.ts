import { basename } from "node:path";
import { onActiveBranch } from "../../conversation/tree.ts";
import type { Core } from "../../core.ts";
import type { Session } from "../../sessions/sources.ts";
import { resolveWindow } from "../../sessions/window.ts";
import { linesToCopy } from "../../sources/reader/copy.ts";
import type { Transcript } from "../../sources/reader/transcript.ts";
import { estimatedUsage } from "./row.ts";

type ImportCore = Pick<Core, "home" | "now" | "config" | "meter" | "models" | "ownership" | "writer">;

/** Copies a transcript of any version, from any source, into the home as a new session. */
export async function importTranscript(
  core: ImportCore,
  transcript: Transcript,
  key: string,
  label?: string,
): Promise<Session> {
  const [header, tree, context] = await Promise.all([
    transcript.header(),
    transcript.whole(),
    core.meter.measure(transcript),
  ]);
  const [modelProvider, ...model] = context.model?.split("/") ?? [];
  return core.writer.create(
    key,
    { entries: linesToCopy(transcript), cwd: header?.cwd },
    {
      ...estimatedUsage(context.tokens),
      ...(model.length > 0 && { modelProvider, model: model.join("/") }),
      label,
      chatType: "direct",
      // Importing starts the session afresh here, or its first message would reset it as stale.
      lastInteractionAt: core.now(),
      contextTokens: (await resolveWindow(core, undefined, context.model)).window,
      compactionCount: onActiveBranch(tree, "compaction").length,
    },
  );
}

/** A key that no session has yet, made from a file's name. */
export async function keyForFile({ sessions }: Pick<Core, "sessions">, file: string): Promise<string> {
  const name =
    basename(file)
      .replace(/\.jsonl.*/i, "")
      .replace(/[^\p{L}\p{N}]+/gu, "-")
      .slice(0, 100) || "imported";
  const base = name.toLowerCase() === "main" ? "imported-main" : name;
  let key = base;
  for (let copy = 2; await sessions.find(key); copy++) key = `${base}-${copy}`;
  return key;
}
