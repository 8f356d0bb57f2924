import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { GatewayError } from "../contract/errors.ts";
import type { Handlers } from "../contract/gateway.ts";
import type { Core, GatewayOptions } from "../core.ts";
import { type FileContent, makeFolder, replaceFile } from "../files/durable.ts";
import { resolveRealPath } from "../files/paths.ts";
import { importTranscript, keyForFile } from "../home/store/import.ts";
import { ownHome } from "../host/user-folders.ts";
import type { OwnGateway } from "../server/join-home.ts";
import { parseRecord } from "../shared/json.ts";
import { linesToCopy } from "./reader/copy.ts";
import type { Transcript } from "./reader/transcript.ts";
import { TRANSCRIPT_VERSION } from "./session-format/stored-entry.ts";

const MAX_NAME_CHARS = 40;

type ContinueCore = Pick<
  Core,
  "home" | "env" | "folders" | "now" | "config" | "sessions" | "listing" | "meter" | "models" | "ownership" | "writer"
>;

export type OpenHome = (options: GatewayOptions) => Promise<OwnGateway>;

/** Copies a session of any source into Tidemark's own home. */
export function continueInOwnHome(core: ContinueCore, open: OpenHome): Handlers["openclaw.continue"] {
  const { sessions, listing, env } = core;
  return async ({ newKey, ...address }) => {
    const home = ownHome(env);
    const { session, transcript } = await sessions.open(address);
    const isOpen = resolveRealPath(home) === core.home;
    if (isOpen && session.agent.capabilities.ofHome)
      throw new GatewayError("invalid", "This is already Tidemark's data folder.");
    if (!(await transcript.source.state())) throw new GatewayError("not-found", `${session.key} has no transcript.`);
    const title = (await listing.summaryOf(session)).title.replace(/ \(deleted\)$/, "");

    if (isOpen) {
      await core.ownership.claim();
      const key = newKey ?? (await keyForFile(core, `${nameOf(title)}.jsonl`));
      const copy = await importTranscript(core, transcript, key);
      await core.writer.update(copy.key, () => ({ displayName: title }));
      return { home, key: copy.key };
    }
    return handToOwnHome(core, open, { title, text: textOf(transcript), key: newKey });
  };
}

/** A transcript that is to become a session. */
interface Copy {
  title: string;
  text: FileContent;
  key?: string;
}

type Importer = Pick<Handlers, "sessions.import" | "sessions.patch">;

/** Hands it to the gateway of Tidemark's own home, which may be running in another process. */
export async function handToOwnHome(
  core: Pick<Core, "env" | "folders" | "now">,
  open: OpenHome,
  copy: Copy,
): Promise<{ home: string; key: string }> {
  const { env, now } = core;
  const home = ownHome(env);
  const { joinHome } = await import("../server/join-home.ts");
  const target = await joinHome({ home, env, open: (yieldTo) => open({ home, env, now, create: true, yieldTo }) });
  const importer: Importer = {
    "sessions.import": (params) => target.call("sessions.import", params),
    "sessions.patch": (params) => target.call("sessions.patch", params),
  };
  try {
    return { home, key: await importText(core, importer, copy) };
  } finally {
    await target.close();
  }
}

/** Returns the new session's key. */
export async function importText({ folders }: Pick<Core, "folders">, target: Importer, copy: Copy): Promise<string> {
  await makeFolder(folders.cache);
  const folder = await mkdtemp(join(folders.cache, "copy-"));
  try {
    // The new key is made from this name.
    const file = join(folder, `${nameOf(copy.title)}.jsonl`);
    await replaceFile(file, copy.text);
    const { key } = (await target["sessions.import"]({ file, key: copy.key })).session;
    await giveLabel(target, key, copy.title);
    return key;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function nameOf(title: string): string {
  return title
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .slice(0, MAX_NAME_CHARS)
    .trim();
}

async function* textOf(transcript: Transcript): AsyncGenerator<string> {
  const { id, cwd } = (await transcript.header()) ?? {};
  yield `${JSON.stringify({ type: "session", version: TRANSCRIPT_VERSION, id, cwd })}\n`;
  for await (const line of linesToCopy(transcript)) {
    yield `${typeof line === "string" ? withoutEmptyCompaction(line) : JSON.stringify(line)}\n`;
  }
}

/** A remote gateway marks a compaction without its summary. Copied as one, it would hide all that came before. */
function withoutEmptyCompaction(line: string): string {
  const entry = line.includes('"compaction"') ? parseRecord(line) : undefined;
  if (entry?.type !== "compaction" || entry.summary !== undefined) return line;
  return JSON.stringify({ ...entry, type: "custom", customType: "openclaw:compaction", data: {} });
}

async function giveLabel(target: Importer, key: string, title: string, copy = 1): Promise<void> {
  try {
    await target["sessions.patch"]({ key, label: copy === 1 ? title : `${title.slice(0, 500)} (${copy})` });
  } catch (error) {
    if (!(error instanceof GatewayError && error.code === "conflict")) throw error;
    await giveLabel(target, key, title, copy + 1);
  }
}
