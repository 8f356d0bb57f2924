import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import type { HomeConfig } from "../../config/config.ts";
import type { SessionSummary } from "../../contract/sessions.ts";
import type { Events } from "../../host/events.ts";
import type { SessionDirectory } from "../../sessions/directory.ts";
import { Transcript } from "../../sources/reader/transcript.ts";
import { countCompactions } from "./membership.ts";
import type { ContextViews } from "./views.ts";

/** Until its session is opened, a larger transcript is read only for the report at its end. */
const MAX_UNOPENED_BYTES = 16 * 2 ** 20;
/** Counting reads transcripts and loads the tokenizer, which would compete with the launch. */
const FIRST_COUNT_MS = 500;
/** Most calls are answered in this time. One count still runs after it, so that no client can hold the list up. */
const GIVE_WAY_MS = 20;

interface RecountParts {
  sessions: SessionDirectory;
  contexts: ContextViews;
  config: HomeConfig;
  events: Events;
  closing: AbortSignal;
}

type Figures = Partial<Pick<SessionSummary, "tokens" | "tokensSource" | "window" | "windowNote" | "compactionCount">>;

interface CountRequest {
  opens: boolean;
  isAwaited: boolean;
  config: unknown;
}

interface Recount {
  /** The row's own figures, and the config, that it was started for. */
  stored: SessionSummary;
  config: unknown;
  isOpen: boolean;
  isStale?: boolean;
  figures: Figures;
  /** The row with those figures. */
  shown: SessionSummary;
  done: Promise<void>;
}

/**
 * Gives the list the gauge's figures. A row's own leave out the last reply, or the system prompt after a compaction
 * of OpenClaw's, and count compactions that were undone. The store is left as it is.
 */
export class Recounts {
  readonly #parts: RecountParts;
  readonly #recounts = new LRUCache<string, Recount>({ maxSize: 20_000, sizeCalculation: () => 1 });
  // Apart, so that the session on screen never waits for the rest of the list.
  readonly #openQueue = pLimit(1);
  readonly #listQueue = pLimit(1);
  #hasNews = false;
  #launched: Promise<void> | undefined;
  #heldUntil = 0;

  constructor(parts: RecountParts) {
    this.#parts = parts;
    parts.events.subscribe((event) => {
      const known = event.type === "transcript.changed" && this.#recounts.get(event.key);
      if (known) known.isStale = true;
    });
  }

  /** A call has come in, and would otherwise wait behind a count at each of its steps. */
  giveWay(): void {
    this.#heldUntil = performance.now() + GIVE_WAY_MS;
  }

  /** Never waits: until a count is announced, the stored figures stand. */
  applyKnown(summaries: SessionSummary[], { isOpen = false } = {}): SessionSummary[] {
    if (!isOpen) this.#launched ??= this.#listQueue(() => sleep(FIRST_COUNT_MS));
    // Asking for the config looks at its files, which is too slow to do for each row.
    const asked = { opens: isOpen, isAwaited: false, config: this.#parts.config.forBrowsing() };
    return summaries.map((summary) => this.#start(summary, asked).shown);
  }

  /** What has been counted so far. It starts no count. */
  findKnown(key: string): Figures | undefined {
    return this.#recounts.peek(key)?.figures;
  }

  async apply(summary: SessionSummary, { isOpen = false } = {}): Promise<SessionSummary> {
    const recount = this.#start(summary, { opens: isOpen, isAwaited: true, config: this.#parts.config.forBrowsing() });
    await recount.done;
    return recount.shown;
  }

  #start(stored: SessionSummary, { opens, isAwaited, config }: CountRequest): Recount {
    const known = this.#recounts.get(stored.key);
    const isOpen = opens || known?.isOpen === true;
    const isSameRow = known?.stored === stored || JSON.stringify(known?.stored) === JSON.stringify(stored);
    if (known && isSameRow && known.config === config && known.isOpen === isOpen && !known.isStale) return known;
    const queue = isOpen ? this.#openQueue : this.#listQueue;
    const kept = known && figuresStillTrue(known, stored);
    const recount: Recount = {
      stored,
      config,
      isOpen,
      figures: kept ?? {},
      shown: kept ? { ...stored, ...kept } : stored,
      done: queue(async () => {
        const pause = isOpen || isAwaited ? 0 : this.#heldUntil - performance.now();
        if (pause > 0) await sleep(pause);
        // An unreadable transcript must not fail the list; opening it says what is wrong.
        const figures = await this.#count(stored, isOpen).catch((): Figures => ({}));
        const shown = { ...stored, ...figures };
        this.#hasNews ||= JSON.stringify(recount.shown) !== JSON.stringify(shown);
        Object.assign(recount, { figures, shown });
        if (!this.#hasNews || queue.pendingCount > 0) return;
        this.#hasNews = false;
        // Naming the key would announce a write of ours, and a cleanup follows those.
        this.#parts.events.emit({ type: "sessions.changed" });
      }),
    };
    this.#recounts.set(stored.key, recount);
    return recount;
  }

  async #count({ key, compactionCount }: SessionSummary, isOpen: boolean): Promise<Figures> {
    const { sessions, contexts, closing } = this.#parts;
    closing.throwIfAborted();
    const session = await sessions.get(key);
    if (!isOpen && !session.agent.capabilities.local) return {};
    const source = session.agent.currentTranscript(session.storeKey, session.row);
    // Shared readers are few, and a long list would push out those of the sessions on screen.
    const transcript = isOpen ? sessions.reader(source, session) : new Transcript(source);
    // With no entries the file may be missing, and then the row knows more.
    if ((await transcript.query((tree) => tree.leafId)) === null) return {};
    const reported = await contexts.reportedSize(session, transcript);
    const isLarge = ((await source.state())?.bytes ?? 0) > MAX_UNOPENED_BYTES;
    if (isLarge && !isOpen) return reported ?? {};
    // The first page and the gauge need only the tail, and would wait between the chunks of a whole read.
    if (isLarge) await contexts.view(session, transcript).catch(() => undefined);
    const { tokens, tokensSource, window, windowNote } = reported ?? (await contexts.view(session, transcript));
    // Counting reads the whole file. A copy may bring compactions that its row has not counted.
    const mayBeCompacted = isOpen || compactionCount > 0 || (await transcript.header())?.parentSession;
    return {
      tokens: tokens || undefined,
      tokensSource: tokens ? tokensSource : undefined,
      window,
      windowNote,
      compactionCount: mayBeCompacted ? await countCompactions(sessions, session, transcript) : 0,
    };
  }
}

/** While a row is counted again, a figure whose stored value has not changed stays, so that the list does not flicker. */
function figuresStillTrue({ stored: before, figures }: Recount, after: SessionSummary): Figures {
  if (before.sessionId !== after.sessionId) return {};
  const isUnchanged = (name: keyof Figures): boolean =>
    before[name] === after[name] && (name !== "tokensSource" || before.tokens === after.tokens);
  return Object.fromEntries(Object.entries(figures).filter(([name]) => isUnchanged(name as keyof Figures)));
}
