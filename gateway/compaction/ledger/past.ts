import { LRUCache } from "lru-cache";
import pLimit, { type LimitFunction } from "p-limit";
import type { ContextSpan } from "../../context/rebuild.ts";
import type { ReportProgress } from "../../home/activities.ts";
import { untilAborted } from "../../pace.ts";
import type { Transcript } from "../../transcript/transcript.ts";
import { FactCollector } from "./collector.ts";
import { charsOf, withoutRepeats } from "./item.ts";
import { bytesOf, NEAR_BYTES, type Reading, readInto } from "./read.ts";
import { nodesOf, type Stretch, type UnseenRequest, unseenEntries } from "./unseen.ts";

const MEMORY = { max: 4, ttl: 1_800_000, ttlAutopurge: true, updateAgeOnGet: true };
const PHASE = "Reading earlier history";
const PROGRESS_STEPS = 20;

/** The facts of all that lies before a context. They are shared, so a collector is copied before it is added to. */
export interface Past {
  all: FactCollector;
  pinned: FactCollector;
  /** The length of its messages and files. */
  chars: number;
  retired: string[];
  /** What follows, up to the leaf. */
  recent: Stretch[];
}

export interface PastRequest extends UnseenRequest, Pick<Reading, "keptIds" | "pace"> {
  span: ContextSpan;
  /** The requests that are still being worked on. */
  openIds: ReadonlySet<string>;
  signal: AbortSignal;
  /** Called only where the history is long. */
  report?: ReportProgress;
}

interface Remembered {
  past: Past;
  leafId: string | null;
  /** The ids from before the context that were wanted or kept. */
  choices: string;
  revisions: Map<Transcript, string | undefined>;
}

/** Reads the history behind other programs' compactions once for all the plans, drafts and reports that need it. */
export class Pasts {
  readonly #remembered = new LRUCache<Transcript, Remembered>(MEMORY);
  readonly #queues = new WeakMap<Transcript, LimitFunction>();

  /** A second caller waits for the first one's reading, and then has it. */
  of(request: PastRequest): Promise<Past> {
    const { transcript, signal } = request;
    const queue = this.#queues.get(transcript) ?? pLimit(1);
    this.#queues.set(transcript, queue);
    return untilAborted(signal, () => queue(async () => (await this.#recall(request)) ?? this.#read(request)));
  }

  /** It holds while the conversation has only gone on, and nobody else has written to its transcripts. */
  async #recall(request: PastRequest): Promise<Past | undefined> {
    const { transcript, span } = request;
    const known = request.deep ? this.#remembered.get(transcript) : undefined;
    if (!known || known.choices !== choicesOf(request, await wantedIdsOf(request))) return undefined;
    const line = nodesOf({ ...span, kept: [] });
    const reached = line.findIndex(({ id }) => id === known.leafId);
    if (reached < 0) return undefined;
    for (const [read, revision] of known.revisions) if ((await read.revision()) !== revision) return undefined;
    return { ...known.past, recent: [...known.past.recent, { transcript, nodes: line.slice(reached + 1) }] };
  }

  async #read(request: PastRequest): Promise<Past> {
    const { transcript, span, leafId, keptIds, report, pace } = request;
    await pace.rest();
    const revisions = new Map([[transcript, await transcript.revision()]]);
    const { stretches, previous } = await unseenEntries(request, async (scanned) => {
      if (!revisions.has(scanned)) revisions.set(scanned, await scanned.revision());
      if (((await scanned.source.state())?.bytes ?? 0) > NEAR_BYTES) report?.({ phase: PHASE });
    });
    const [earlier, recent] = splitAt(stretches, idsIn(span));
    // Only now are all pins known: a tail has those of its own entries alone.
    const wantedIds = await wantedIdsOf(request);
    const all = FactCollector.carrying(previous?.ledger ?? []);
    const total = bytesOf(earlier);
    let shown = 0;
    const onProgress = (bytes: number): void => {
      const done = Math.floor((PROGRESS_STEPS * bytes) / total);
      if (total > NEAR_BYTES && done > shown) report?.({ phase: PHASE, done, total: PROGRESS_STEPS });
      shown = done;
    };
    await readInto(all, earlier, { keptIds, wantedIds, pace, bytesAfter: bytesOf(recent), onProgress });
    const items = all.items();
    const past = {
      all,
      pinned: FactCollector.carrying(items.filter(({ id, pinned }) => pinned || wantedIds.has(id))),
      chars: charsOf(withoutRepeats(items)),
      retired: previous?.retired ?? [],
      recent,
    };
    const choices = choicesOf(request, wantedIds);
    if (total > 0) this.#remembered.set(transcript, { past, leafId, choices, revisions });
    return past;
  }
}

/** The messages that are pinned or open. */
export async function wantedIdsOf(request: Pick<PastRequest, "transcript" | "openIds">): Promise<Set<string>> {
  const pins = await request.transcript.query((tree) => tree.pins);
  return new Set([...request.openIds, ...[...pins.keys()].filter((id) => pins.get(id))]);
}

function idsIn(span: ContextSpan): Set<string> {
  return new Set(nodesOf(span).map(({ id }) => id));
}

function choicesOf({ span, keptIds }: PastRequest, wantedIds: ReadonlySet<string>): string {
  const inContext = idsIn(span);
  return JSON.stringify([wantedIds, keptIds].map((ids) => [...ids].filter((id) => !inContext.has(id)).sort()));
}

/** What comes before the first of these entries, and the rest. */
function splitAt(stretches: Stretch[], ids: ReadonlySet<string>): [Stretch[], Stretch[]] {
  for (const [index, { transcript, nodes }] of stretches.entries()) {
    const at = nodes.findIndex(({ id }) => ids.has(id));
    if (at < 0) continue;
    return [
      [...stretches.slice(0, index), { transcript, nodes: nodes.slice(0, at) }],
      [{ transcript, nodes: nodes.slice(at) }, ...stretches.slice(index + 1)],
    ];
  }
  return [stretches, []];
}
