// Reads one transcript in a fresh process, and prints the time, the memory that stays in use, and the answer.
// Usage: node --expose-gc transcript-probe.ts context|tree FILE [OPENCLAW_PACKAGE]
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { FileSource } from "../../gateway/sources/reader/file-source.ts";
import { Transcript } from "../../gateway/sources/reader/transcript.ts";
import { rebuildContext } from "../../gateway/views/context/rebuild.ts";
import { timed } from "./measure.ts";

export interface Probed {
  ms: number;
  megabytes: number;
  count: number;
}

type Read = () => Promise<{ length: number }>;

const [work, file = "", peer] = process.argv.slice(2);
const held: unknown[] = [];

function ourReader(): Read {
  const transcript = new Transcript(new FileSource(file));
  held.push(transcript);
  return async () => (work === "tree" ? (await transcript.whole()).nodes : (await rebuildContext(transcript)).messages);
}

/** Through the session manager that OpenClaw offers its plugins, as its gateway has no call for either. */
async function theirReader(folder: string): Promise<Read> {
  const entry = createRequire(join(folder, "package.json")).resolve("openclaw/plugin-sdk/agent-sessions");
  const { SessionManager } = await import(pathToFileURL(entry).href);
  return async () => {
    const manager = SessionManager.open(file);
    held.push(manager);
    return work === "tree" ? manager.getEntries() : manager.buildSessionContext().messages;
  };
}

function megabytesInUse(): number {
  globalThis.gc?.();
  globalThis.gc?.();
  const { heapUsed, external } = process.memoryUsage();
  return (heapUsed + external) / 1e6;
}

const read = peer ? await theirReader(peer) : ourReader();
const before = megabytesInUse();
const [ms, { length: count }] = await timed(read);
const probed: Probed = { ms, megabytes: megabytesInUse() - before, count };
process.stdout.write(`\n${JSON.stringify(probed)}`, () => process.exit(held.length > 0 ? 0 : 1));
