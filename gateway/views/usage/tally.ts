import { MISS_CAUSES, type MissCause } from "../../contract/usage.ts";
import type { Compaction } from "../../conversation/entry.ts";
import { type Format, type Header, parseTimestamp, recordsIn } from "../../conversation/format.ts";
import { type Message, proseOf } from "../../conversation/message.ts";
import { HOUR, MINUTE } from "../../shared/units.ts";
import type { BilledCall, Billing } from "../../sources/billing.ts";
import {
  COLUMNS,
  IDENTITY,
  identify,
  KIND,
  KINDS,
  OUTPUT,
  RECORDED_COST,
  type Tally,
  type TallyProgress,
} from "./calls.ts";
import { noteEntry, startFacts } from "./facts.ts";

/** How long providers keep an unused prompt. */
const CACHE_LIFE_MS = { short: 5 * MINUTE, long: HOUR };
/** Caches work in blocks, and a turn's thinking is dropped from the next, so a little is always sent again. */
const LEAST_MISSED_TOKENS = 2048;
const LEAST_MISSED_SHARE = 0.2;
const CHARACTERS_PER_TOKEN = 4;
const END_CHARACTERS = 64;

/** Takes a transcript's lines in order, and lists its calls. */
export class Tallier {
  readonly progress: TallyProgress;
  readonly #format: Format;
  readonly #billing: Billing;
  readonly #header: Header | undefined;
  readonly #start: Tally;
  readonly #rows: number[];
  readonly #entryIds: string[];
  readonly #rowByIdentity = new Map<number, number>();

  constructor(format: Format, billing: Billing, firstLine: string | undefined, start = emptyTally()) {
    const [first] = recordsIn(firstLine ?? "").records;
    this.#format = format;
    this.#billing = billing;
    this.#header = first && format.readHeader(first);
    this.#start = start;
    this.progress = start.progress;
    this.#rows = Array.from(start.rows);
    this.#entryIds = start.rows.length > 0 ? start.entryIds.split("\n") : [];
    for (let row = 0; row < start.rows.length; row += COLUMNS)
      this.#rowByIdentity.set(start.rows[row + IDENTITY] as number, row);
  }

  /** Whether a line that starts so can be passed over, in which case it has been. */
  skip(head: string): boolean {
    if (!this.#billing.skips.test(head)) return false;
    this.progress.entryCount++;
    return true;
  }

  take(line: string, position: number): void {
    const { progress } = this;
    const { records } = recordsIn(line);
    for (let part = 0; part < records.length; part++) {
      const record = records[part] as Record<string, unknown>;
      const place = { position, length: line.length, part, index: progress.entryCount, header: this.#header };
      const entries = this.#format.decode(record, place);
      progress.entryCount += entries.length;
      progress.lastTime = entries[0]?.message?.time ?? entries[0]?.time ?? parseTimestamp(record) ?? progress.lastTime;
      this.#start.startedAt ??= this.#header?.time ?? (progress.lastTime || undefined);
      let compaction: Compaction | undefined;
      for (const entry of entries) {
        noteEntry(this.#start.facts, entry);
        if (entry.type === "compaction") compaction = entry;
        const role = entry.message?.role;
        if (role === "assistant" || role === "user") {
          progress.lastEntryId = entry.id;
          progress.hasReply = role === "assistant";
          if (entries.length === 1) progress.lastRow = undefined;
          if (role === "assistant") progress.replyEnd = identifyEnd(proseOf(entry.message as Message));
        }
      }
      const calls = this.#billing.readCalls(record, entries, progress.memory);
      for (const call of calls) this.#addCall(call, entries[0]?.id ?? progress.lastEntryId, call === calls[0]);
      if (compaction) this.#addCompaction(compaction);
    }
  }

  finish(): Tally {
    return { ...this.#start, rows: new Float64Array(this.#rows), entryIds: this.#entryIds.join("\n") };
  }

  #addCall(call: BilledCall, entryId: string, isRecordsOwn: boolean): void {
    const { progress } = this;
    const { prompt, output, cacheRead, cacheWrite, cost = 0, callId = `${entryId} ${progress.lastTime}` } = call.usage;
    const identity = identify(`${callId} ${prompt}`);
    const known = this.#rowByIdentity.get(identity);
    if (known !== undefined) {
      // Each part of a split reply repeats the usage, and only the last has the true output.
      this.#rows[known + OUTPUT] = Math.max(output, this.#rows[known + OUTPUT] as number);
      this.#rows[known + RECORDED_COST] = Math.max(cost, this.#rows[known + RECORDED_COST] as number);
      progress.hasReply = false;
      return;
    }
    const [time, model] = [progress.lastTime, this.#indexModel(call.model ?? "")];
    const longWrite = Math.max(0, Math.min(cacheWrite, call.longCacheWrite ?? 0));
    const miss = call.isAside || !progress.hasReply ? undefined : this.#followCache(call, model, longWrite);
    const kind = call.isForCompaction ? KINDS.summary : KINDS.reply;
    const input = Math.max(0, prompt - cacheRead - cacheWrite);
    if (isRecordsOwn) progress.lastRow = this.#rows.length;
    if (isRecordsOwn && !progress.hasReply) progress.replyEnd = undefined;
    progress.hasReply = false;
    const counts = [input, output, cacheRead, cacheWrite, longWrite];
    this.#addRow(entryId, [identity, time, model, ...counts, Math.max(0, cost), kind, ...(miss ?? [0, 0, 0])]);
  }

  /** The tokens that a call sent again, the likely cause and the idle time. Undefined if the cache served it. */
  #followCache({ usage }: BilledCall, model: number, longWrite: number): [number, number, number] | undefined {
    const { progress } = this;
    const { previous, caching, hasCompacted, lastTime: time } = progress;
    const life = previous && caching[previous.model];
    if (usage.cacheWrite > 0) caching[model] = longWrite > 0 ? "long" : "short";
    else if (usage.cacheRead > 0) caching[model] ??= "short";
    progress.previous = { time, model, prompt: usage.prompt, output: usage.output };
    progress.hasCompacted = false;
    if (!previous || !life) return undefined;
    const expected = Math.min(previous.prompt, usage.prompt);
    const missed = expected - usage.cacheRead;
    if (missed < Math.max(LEAST_MISSED_TOKENS, expected * LEAST_MISSED_SHARE)) return undefined;
    const idleMs = Math.max(0, time - previous.time);
    let cause: MissCause = idleMs > CACHE_LIFE_MS[life] ? "idle" : "prompt";
    if (model !== previous.model) cause = "model";
    if (hasCompacted) cause = "compaction";
    return [missed, MISS_CAUSES.indexOf(cause), idleMs];
  }

  #addCompaction({ id, message, ours }: Compaction): void {
    const { progress } = this;
    const { lastRow, replyEnd, previous, lastTime: time } = progress;
    const summary = proseOf(message);
    // The call that wrote it left no reply, or one that is the summary.
    const isSummary =
      !replyEnd || (replyEnd.length > 0 && identifyEnd(summary, replyEnd.length).identity === replyEnd.identity);
    const summaryRow = isSummary ? lastRow : undefined;
    progress.hasCompacted = true;
    progress.hasReply = false;
    progress.lastRow = undefined;
    if (summaryRow !== undefined) {
      this.#rows[summaryRow + KIND] = KINDS.summary;
      this.#entryIds[summaryRow / COLUMNS] = id;
    }
    const identity = identify(`${message.time ?? time} ${summary}`);
    if (this.#rowByIdentity.has(identity)) return;
    // The least that it can have taken: the context read from the cache, and the summary written.
    const isGuessed = summaryRow === undefined && !ours;
    const read = isGuessed && previous ? previous.prompt + previous.output : 0;
    const written = isGuessed ? Math.ceil(summary.length / CHARACTERS_PER_TOKEN) : 0;
    const model = previous?.model ?? this.#indexModel("");
    this.#addRow(id, [identity, time, model, 0, written, read, 0, 0, 0, KINDS.compaction, 0, 0, 0]);
  }

  #addRow(entryId: string, row: number[]): void {
    this.#rowByIdentity.set(row[IDENTITY] as number, this.#rows.length);
    this.#rows.push(...row);
    this.#entryIds.push(entryId.replaceAll("\n", " "));
  }

  #indexModel(model: string): number {
    const { models } = this.#start;
    const place = models.indexOf(model);
    return place < 0 ? models.push(model) - 1 : place;
  }
}

function identifyEnd(text: string, length = END_CHARACTERS): { length: number; identity: number } {
  const end = text.trimEnd().slice(-length);
  return { length: end.length, identity: end ? identify(end) : 0 };
}

function emptyTally(): Tally {
  return {
    rows: new Float64Array(),
    entryIds: "",
    models: [],
    facts: startFacts(),
    startedAt: undefined,
    progress: {
      position: 0,
      entryCount: 0,
      memory: {},
      lastEntryId: "",
      lastTime: 0,
      hasReply: false,
      hasCompacted: false,
      caching: {},
    },
  };
}
