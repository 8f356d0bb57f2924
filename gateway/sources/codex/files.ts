// Not from node:fs/promises, which a hook would then load at every prompt.
import { promises } from "node:fs";
import { basename, dirname, join } from "node:path";
import { ignoreMissing } from "../../files/errors.ts";
import { statIfPresent } from "../../files/stamp.ts";
import type { Program } from "../program.ts";
import { codexFormat } from "./format.ts";
import { parseRolloutName, RolloutSource } from "./rollout.ts";

const ARCHIVE = "archived_sessions";
const IN_STATE_FOLDER = /^(.*)[\\/](?:sessions[\\/]\d{4}[\\/]\d\d[\\/]\d\d|archived_sessions)[\\/][^\\/]+$/s;

const listRoots = (folder: string): string[] => [join(folder, "sessions"), join(folder, ARCHIVE)];

/** Where Codex's transcripts are, and how they are read. A hook needs no more than this. */
export const codexFiles: Pick<Program, "id" | "format" | "listRoots" | "identify" | "open"> = {
  id: "codex",
  format: codexFormat,
  listRoots,
  identify(path) {
    const id = parseRolloutName(basename(path))?.threadId;
    return id ? { id, archived: basename(dirname(path)) === ARCHIVE } : undefined;
  },
  open: (path) => new RolloutSource(path, (rolloutId) => findRollout(path, rolloutId)),
};

/** Where each rollout was last seen, by its state folder and id. */
const seen = new Map<string, string>();

/** Among the rollouts of the same state folder, or beside a file that was taken out of one. */
async function findRollout(from: string, rolloutId: string): Promise<string | undefined> {
  const folder = IN_STATE_FOLDER.exec(from)?.[1];
  const nameOf = (id: string): string => `${folder ?? dirname(from)}\n${id}`;
  const known = seen.get(nameOf(rolloutId));
  if (known && statIfPresent(known)) return known;
  for (const root of folder ? listRoots(folder) : [dirname(from)]) {
    for (const name of (await promises.readdir(root, { recursive: folder !== undefined }).catch(ignoreMissing)) ?? []) {
      const id = parseRolloutName(basename(name))?.rolloutId;
      if (id) seen.set(nameOf(id), join(root, name));
    }
  }
  return seen.get(nameOf(rolloutId));
}
