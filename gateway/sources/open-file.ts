import { resolve } from "node:path";
import { GatewayError } from "../contract/errors.ts";
import { type Format, recordsIn } from "../conversation/format.ts";
import type { Program } from "./program.ts";
import { PROGRAMS } from "./programs.ts";
import { FileSource } from "./reader/file-source.ts";
import type { TranscriptSource } from "./reader/source.ts";
import { Transcript } from "./reader/transcript.ts";
import { SESSION_FORMAT } from "./session-format/format.ts";

/** How far into a file a record that tells its program is sought. */
const SOUGHT_BYTES = [2 ** 16, 2 ** 24];

export function openProgramFile(program: Program, path: string): TranscriptSource {
  return program.open?.(path) ?? new FileSource(path, undefined, program.format);
}

export function formatById(id: string): Format {
  return PROGRAMS.find(({ format }) => format.id === id)?.format ?? SESSION_FORMAT;
}

/** A transcript of any program that belongs to no session. */
export async function openTranscriptFile(file: string): Promise<Transcript> {
  const plain = new FileSource(resolve(file));
  const { location } = plain;
  const state = await plain.state();
  if (!state) throw new GatewayError("not-found", `There is no file ${location}. Check the path.`);
  const program = await findWriter(plain, state.end);
  const transcript = new Transcript(program ? openProgramFile(program, location) : plain);
  if (!(await transcript.header()) && (await transcript.whole()).nodes.length === 0) {
    const names = new Intl.ListFormat("en-GB", { type: "disjunction" }).format([
      "OpenClaw",
      ...PROGRAMS.map(({ name }) => name),
    ]);
    throw new GatewayError(
      "invalid",
      `${location} is not a transcript of ${names}: it should be UTF-8 text with one JSON entry on each line.`,
    );
  }
  return transcript;
}

/** By its records, or where there are none to read, as in a compressed file, by its name. */
async function findWriter(source: FileSource, end: number): Promise<Program | undefined> {
  const cursor = source.cursor(0);
  let writer: Program | undefined;
  let isOurs = false;
  for (const reach of SOUGHT_BYTES) {
    await cursor.advance(Math.min(end, reach), ({ text = "", unfinished }) => {
      for (const record of writer || isOurs ? [] : recordsIn(text).records) {
        writer ??= PROGRAMS.find((program) => program.recognises(record, source.location));
        isOurs ||= record.type === "session";
      }
      return !unfinished;
    });
    if (writer || isOurs) return writer;
  }
  return PROGRAMS.find((program) => program.compresses && program.identify(source.location));
}
