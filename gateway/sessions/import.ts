import { basename, resolve } from "node:path";
import { GatewayError } from "../contract/errors.ts";
import type { Core } from "../core.ts";
import { estimatedUsage } from "../store/row.ts";
import { linesToCopy } from "../transcript/copy.ts";
import { FileSource } from "../transcript/file-source.ts";
import { Transcript } from "../transcript/transcript.ts";
import { onActiveBranch } from "../transcript/tree.ts";
import type { Session } from "./sources.ts";
import { windowOf } from "./window.ts";

/** A transcript that belongs to no session. */
export async function openTranscriptFile(file: string): Promise<Transcript> {
  const transcript = new Transcript(new FileSource(resolve(file)));
  const { location } = transcript.source;
  if (!(await transcript.source.state())) throw new GatewayError("not-found", `There is no file ${location}.`);
  if (!(await transcript.header()) && (await transcript.whole()).nodes.length === 0) {
    throw new GatewayError(
      "invalid",
      `${location} is not a transcript: it should be UTF-8 text with one JSON entry on each line.`,
    );
  }
  return transcript;
}

/** Copies a transcript of any version, from any source, into the home as a new session. */
export async function importTranscript(
  core: Core,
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
      contextTokens: (await windowOf(core, undefined, context.model)).window,
      compactionCount: onActiveBranch(tree, "compaction").length,
    },
  );
}

/** A key that no session has yet, made from a file's name. */
export async function keyForFile({ sessions }: Core, file: string): Promise<string> {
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
