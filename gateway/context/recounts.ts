import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import type { SessionSummary } from "../contract/sessions.ts";
import type { Events } from "../home/events.ts";
import { asRecord } from "../json.ts";
import type { SessionDirectory } from "../sessions/directory.ts";
import type { ContextMeter } from "./meter.ts";
import { contextSpan } from "./rebuild.ts";

interface RecountParts {
  sessions: SessionDirectory;
  meter: ContextMeter;
  events: Events;
  closing: AbortSignal;
}

type Count = Pick<SessionSummary, "tokens" | "tokensSource">;

/**
 * After a compaction of its own, OpenClaw stores the size of the messages alone, which can be a tenth of the context.
 * Such a row is measured as the gauge measures it. The store is left as it is.
 */
export class Recounts {
  readonly #parts: RecountParts;
  readonly #counts = new LRUCache<string, { counting: Promise<Count>; count?: Count }>({ max: 1000 });
  readonly #queue = pLimit(1);

  constructor(parts: RecountParts) {
    this.#parts = parts;
  }

  /** Never waits: until a count is announced, the stored figure stands. */
  applyKnown(summary: SessionSummary): SessionSummary {
    if (!isSuspect(summary)) return summary;
    return { ...summary, ...this.#start(summary).count };
  }

  async apply(summary: SessionSummary): Promise<SessionSummary> {
    return isSuspect(summary) ? { ...summary, ...(await this.#start(summary).counting) } : summary;
  }

  #start({ key, sessionId, updatedAt, tokens }: SessionSummary): { counting: Promise<Count>; count?: Count } {
    const name = JSON.stringify([key, sessionId, updatedAt, tokens]);
    const known = this.#counts.get(name);
    if (known) return known;
    // An unreadable transcript must not fail the list; opening it says what is wrong.
    const counting = this.#queue(() => this.#count(key)).catch((): Count => ({}));
    this.#counts.set(name, { counting });
    void counting.then((count) => {
      this.#counts.set(name, { counting, count });
      // Naming the key would announce a write of ours, and a cleanup follows those.
      if (count.tokens) this.#parts.events.emit({ type: "sessions.changed" });
    });
    return { counting };
  }

  async #count(key: string): Promise<Count> {
    const { sessions, meter, closing } = this.#parts;
    closing.throwIfAborted();
    const { session, transcript } = await sessions.open({ key });
    if (session.agent.storage === "remote") return {};
    const { boundary } = await transcript.query(contextSpan);
    if (boundary?.type !== "compaction" || asRecord((await transcript.entry(boundary.id)).details).tidemark) return {};
    const { tokens, tokensSource } = await meter.measure(transcript);
    return { tokens, tokensSource };
  }
}

function isSuspect({ compactionCount, tokensSource }: SessionSummary): boolean {
  return compactionCount > 0 && tokensSource === "estimated";
}
