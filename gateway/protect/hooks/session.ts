import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { crc32 } from "node:zlib";
import type { Occasion } from "../../contract/protect.ts";
import { readFileStamp } from "../../files/stamp.ts";
import type { Choices } from "../../ledger/choices.ts";
import { Notes } from "../../ledger/notes.ts";
import { nameProgramScopes, type ScopeNames } from "../../ledger/rule-store.ts";
import { parseRecord } from "../../shared/json.ts";
import type { Program } from "../../sources/program.ts";
import { FileSource } from "../../sources/reader/file-source.ts";
import { locateSessionFiles, readIfPresent, saveSessionFile } from "../runtime/files.ts";
import { type Injection, NOTHING } from "../runtime/guard.ts";
import { type InjectedText, type KnownContext, listRetired, listUntold } from "../runtime/reading.ts";
import { readProgramChoices, stampChoices } from "../runtime/scopes.ts";
import { composeText, type FittedRules, fitRules, type TextRequest } from "../runtime/text.ts";
import { type Reader, readSession, type SessionReading, TooMuchToRead } from "./checkpoint.ts";

/** What is read in a fraction of the time that a hook has. */
const MOST_BYTES = 2 * 2 ** 20;
/** A host writes a prompt only after its hook, so reading ahead waits this long. */
export const WRITING_MS = 500;

/** A program that runs a command at a session's start, around a compaction and before each prompt. */
export interface HookHost {
  program: Pick<Program, "id" | "format" | "identify" | "open">;
  /** In characters. */
  limit: number;
  /** Whether the compaction is in the transcript when the hook runs for it. */
  writesCompactionFirst: boolean;
}

interface Address {
  id: string;
  transcript: string;
  cwd?: string;
  /** Reads a long stretch in another process, where that cannot hold up the host. */
  readApart?(): Promise<unknown>;
}

/** What is saved for a session between runs, each in a file of its own. */
interface Saved {
  /** What we gave and the transcript does not show: a host writes it late, and an old one never. */
  given: { unseen: InjectedText[]; withPrompt: boolean };
  /** There while nothing is owed, so that a prompt costs no reading. */
  settled: { names: ScopeNames; edits: string };
  /** When reading ahead was last asked for. */
  asked: { time: number };
  fitted: FittedRules & { from: string };
}

/** Decides what a session's model is owed. It goes by the transcript, so the next run makes up for one that failed. */
export class HookedSession {
  readonly #host: HookHost;
  readonly #bundle: string;
  readonly #folder: string;
  readonly #files: string;
  readonly #address: Address;

  constructor(host: HookHost, bundle: string, address: Address) {
    this.#host = host;
    this.#bundle = bundle;
    this.#folder = dirname(bundle);
    this.#files = locateSessionFiles(this.#folder, `${host.program.id}:${address.id}`);
    this.#address = address;
  }

  isSettled(): boolean {
    const settled = this.#load("settled");
    return settled !== undefined && settled.edits === stampChoices(this.#folder, settled.names);
  }

  unsettle(): void {
    rmSync(this.#locate("settled"), { force: true });
  }

  /** False while a reading that was asked for has yet to begin, so that a script's prompts start few processes. */
  askToReadAhead(): boolean {
    if (Math.abs(Date.now() - (this.#load("asked")?.time ?? 0)) < WRITING_MS) return false;
    this.#save("asked", { time: Date.now() });
    return true;
  }

  /** Does ahead of time nearly all that a compaction will need. */
  async prepare(): Promise<void> {
    const { notes, choices } = await this.#read();
    await this.#compose(notes, choices, { retired: listRetired(choices, afterCompaction()) });
  }

  /** A sub-agent works for the same user, but not on its parent's request. */
  async planForSubagent(): Promise<Injection> {
    const { notes, choices } = await this.#read();
    return this.#compose(notes, choices, { withRequest: false });
  }

  /** After a compaction the whole ledger, and otherwise what the user has chosen since. */
  async plan(occasion: Occasion): Promise<Injection> {
    this.unsettle();
    if (occasion !== "turn") rmSync(this.#locate("given"), { force: true });
    const given = this.#load("given");
    // Before a prompt, the notes are needed only if a compaction's hook failed.
    const contextOnly = occasion === "turn";
    const reading = await this.#read({ inHaste: true, contextOnly });
    const { choices, stored, names, edits, context: shown } = reading;
    const unseen = given?.unseen.filter(({ text }) => !stored.includes(text)) ?? [];
    const isAhead = occasion === "compaction" && !this.#host.writesCompactionFirst;
    const context = isAhead ? afterCompaction() : { ...shown, told: [...shown.told, ...unseen] };
    const [retired, untold] = [listRetired(choices, context), listUntold(choices, context.told)];
    const lacksLedger = context.compaction !== undefined && context.told.length === 0;

    let delivery = NOTHING;
    if (lacksLedger) {
      const whole = contextOnly ? await this.#read() : reading;
      const ledger = await this.#compose(whole.notes, whole.choices, {
        retired,
        withRequest: occasion === "compaction",
      });
      delivery = { ...ledger, occasion: "compaction" };
    } else if (retired.length + untold.size > 0) {
      const news = await composeText({ notes: new Notes(), choices: untold, limit: this.#host.limit, retired });
      if (news.rules.length + retired.length > 0 || news.leftOut === 0)
        delivery = { ...news, occasion: occasion === "turn" ? "edit" : occasion };
    }
    if (lacksLedger || delivery.text) unseen.push({ text: delivery.text, time: Date.now() });
    // What went with a prompt is gone if the user rewinds that prompt, so from then on each one is checked.
    const withPrompt = given?.withPrompt || (occasion === "turn" && delivery.text !== "");
    if (given || unseen.length > 0) this.#save("given", { unseen, withPrompt });
    const isOwing = delivery.text !== "" && listUntold(untold, unseen).size > 0;
    if (!withPrompt && !isOwing) this.#save("settled", { names, edits });
    return { ...delivery, compactionId: context.compaction?.id || undefined };
  }

  async #read(
    manner: Pick<Reader, "inHaste" | "contextOnly"> = {},
  ): Promise<SessionReading & Saved["settled"] & { choices: Choices }> {
    const { program } = this.#host;
    const { id, transcript, cwd, readApart } = this.#address;
    if (!id) throw new Error("The hook was not told which session it is for.");
    const reader: Reader = {
      source: program.open?.(transcript) ?? new FileSource(transcript),
      format: program.format,
      files: [this.#locate("latest"), this.#locate("earlier")],
      ...manner,
      build: readFileStamp(this.#bundle),
    };
    const reading = await readSession({ ...reader, mostBytes: readApart && MOST_BYTES }).catch(async (error) => {
      if (!(error instanceof TooMuchToRead)) throw error;
      await readApart?.();
      return readSession(reader);
    });
    const names = nameProgramScopes(program.id, id, reading.project ?? cwd);
    return {
      ...reading,
      names,
      edits: stampChoices(this.#folder, names),
      choices: readProgramChoices(this.#folder, names, reading.notes),
    };
  }

  #compose(notes: Notes, choices: Choices, more: Pick<TextRequest, "retired" | "withRequest">): Promise<Injection> {
    const fit = async (_notes: Notes, _choices: Choices, budget: number): Promise<FittedRules> => {
      const said = [...notes.messages.values()].flatMap(({ id, statements }) => statements.map((one) => [id, one]));
      const from = `${readFileStamp(this.#bundle)} ${budget} ${crc32(JSON.stringify([said, [...choices.values()]]))}`;
      const saved = this.#load("fitted");
      if (saved?.from === from) return saved;
      const fitted = await fitRules(notes, choices, budget);
      this.#save("fitted", { ...fitted, from });
      return fitted;
    };
    return composeText({ notes, choices, limit: this.#host.limit, fit, ...more });
  }

  #locate(kind: string): string {
    return `${this.#files}.${kind}.json`;
  }

  #load<Kind extends keyof Saved>(kind: Kind): Saved[Kind] | undefined {
    return parseRecord(readIfPresent(this.#locate(kind)) ?? "") as Saved[Kind] | undefined;
  }

  #save<Kind extends keyof Saved>(kind: Kind, value: Saved[Kind]): void {
    saveSessionFile(this.#locate(kind), value);
  }
}

/** The context as a compaction that is not yet written will leave it. */
function afterCompaction(): KnownContext {
  return { compaction: { id: "", time: Date.now() }, carried: "", told: [] };
}
