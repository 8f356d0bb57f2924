import { existsSync, lstatSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { ignoreMissing } from "../../files/errors.ts";
import { fileNameOf, isInside, resolveRealPath } from "../../files/paths.ts";
import { readFileStamp } from "../../files/stamp.ts";
import { isSessionId, parseTranscriptName, transcriptName } from "../../home/store/file-names.ts";
import { checkpointsOf, type SessionRow, sessionIdsOf } from "../../home/store/row.ts";
import type { SessionStore } from "../../home/store/session-store.ts";
import { parseKey } from "../../sessions/keys.ts";
import type { AgentSessions } from "../../sessions/sources.ts";
import { HOME } from "../../sessions/sources.ts";
import { asString, parseRecord } from "../../shared/json.ts";
import { FileSource } from "../reader/file-source.ts";
import { readHeader } from "../session-format/stored-entry.ts";

const IN_SOME_HOME = /[\\/]agents[\\/][^\\/]+[\\/]sessions[\\/][^\\/]+$/;

/** An agent's `sessions.json` and the transcripts beside it. */
export class FileSessions implements AgentSessions {
  readonly source = HOME;
  readonly storage = "files";
  readonly capabilities = { ofHome: true, writable: true, ownFiles: true, local: true };
  readonly agentId: string;
  readonly path: string;
  readonly folder: string;
  readonly watchPaths: readonly string[];
  readonly store: SessionStore;
  readonly #home: string;
  #listing: { stamp: string; namesById: Map<string, string[]> } | undefined;

  constructor(home: string, agentId: string, store: SessionStore) {
    this.#home = home;
    this.agentId = agentId;
    this.store = store;
    this.path = store.path;
    this.folder = dirname(store.path);
    this.watchPaths = [store.path];
  }

  get revision(): number {
    return this.store.revision;
  }

  rows(): Promise<ReadonlyMap<string, SessionRow>> {
    return this.store.rows();
  }

  problem(): string | undefined {
    return this.store.problem();
  }

  /** Always a file of this folder, wherever the row points: a copied home must never touch its original. */
  currentTranscript(key: string, row: SessionRow): FileSource {
    const stated = asString(row.sessionFile);
    const named = stated?.endsWith(".jsonl") ? this.#mapHere(stated) : undefined;
    const { thread } = parseKey(key);
    const id = isSessionId(row.sessionId) ? row.sessionId : encodeURIComponent(row.sessionId).slice(0, 128);
    const byId = [thread?.type === "topic" ? thread.id : undefined, undefined].map((topic) =>
      join(this.folder, transcriptName(id, topic)),
    );
    const path = [named, ...byId].find((file) => file && existsSync(file)) ?? named ?? (byId[0] as string);
    if (!this.#staysInside(path)) {
      return new FileSource(
        `${path}.local.jsonl`,
        `${fileNameOf(path)} is a link to a file outside this data folder, which Tidemark does not follow.`,
      );
    }
    const elsewhere = stated && !IN_SOME_HOME.test(stated) && resolve(this.folder, stated) !== path;
    return new FileSource(
      path,
      elsewhere
        ? `The session index points to ${stated}, which is not a transcript of this data folder. Tidemark uses ${fileNameOf(path)} here instead.`
        : undefined,
    );
  }

  async otherTranscripts(key: string, row: SessionRow): Promise<FileSource[]> {
    const current = this.currentTranscript(key, row);
    const namesById = await this.#namesById();
    const sides = checkpointsOf(row).flatMap(({ preCompaction, postCompaction }) => [preCompaction, postCompaction]);
    const referenced = new Set(sides.map(({ sessionFile }) => fileNameOf(asString(sessionFile) ?? "")));
    const ids = new Set([...sessionIdsOf(row), ...sides.map(({ sessionId }) => sessionId)]);
    const found: FileSource[] = [];
    // The set grows while it is walked, as headers name their parents.
    for (const id of ids) {
      for (const name of namesById.get(id) ?? []) {
        const source = new FileSource(join(this.folder, name));
        const unreferenced = parseTranscriptName(name)?.kind === "checkpoint" && !referenced.has(name);
        if (unreferenced || !this.#staysInside(source.location)) continue;
        if (source.location !== current.location) found.push(source);
        const header = readHeader(parseRecord((await source.firstLine().catch(ignoreMissing)) ?? ""));
        const parentId = parseTranscriptName(fileNameOf(header?.parentSession ?? ""))?.sessionId;
        if (parentId) ids.add(parentId);
      }
    }
    return found;
  }

  async listAllTranscripts(): Promise<FileSource[]> {
    const paths = [...(await this.#namesById()).values()].flat().map((name) => join(this.folder, name));
    return paths.filter((path) => this.#staysInside(path)).map((path) => new FileSource(path));
  }

  #mapHere(stated: string): string {
    const direct = resolve(this.folder, stated);
    const isOurs = isInside(this.folder, direct) && (isAbsolute(stated) || !stated.includes("\\"));
    return isOurs ? direct : join(this.folder, fileNameOf(stated));
  }

  #staysInside(path: string): boolean {
    if (dirname(path) === this.folder && !lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return true;
    const real = resolveRealPath(path);
    return existsSync(path) && (isInside(this.#home, real) || isInside(resolveRealPath(this.folder), real));
  }

  async #namesById(): Promise<Map<string, string[]>> {
    const stamp = readFileStamp(this.folder);
    if (this.#listing?.stamp === stamp) return this.#listing.namesById;
    const namesById = new Map<string, string[]>();
    for (const name of (await readdir(this.folder).catch(ignoreMissing)) ?? []) {
      const id = parseTranscriptName(name)?.sessionId;
      if (id) namesById.set(id, [...(namesById.get(id) ?? []), name]);
    }
    this.#listing = { stamp, namesById };
    return namesById;
  }
}
