import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { contextSpan } from "../context/rebuild.ts";
import type { SessionSummary } from "../contract/sessions.ts";
import type { Core } from "../core.ts";
import { asRecord } from "../json.ts";

type Count = Pick<SessionSummary, "tokens" | "tokensSource">;

/**
 * After a compaction of its own, OpenClaw stores the size of the messages alone, which can be a tenth of the context.
 * Such a row is measured as the gauge measures it. The store is left as it is.
 */
export class Recounts {
  readonly #core: Core;
  readonly #counts = new LRUCache<string, { counting: Promise<Count>; count?: Count }>({ max: 1000 });
  readonly #queue = pLimit(1);

  constructor(core: Core) {
    this.#core = core;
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
      if (count.tokens) this.#core.events.emit({ type: "sessions.changed" });
    });
    return { counting };
  }

  async #count(key: string): Promise<Count> {
    const { sessions, meter, closing } = this.#core;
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
