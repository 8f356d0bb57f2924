import { GatewayError } from "../../contract/errors.ts";
import {
  buildContextMessages,
  type ContextMessage,
  type ContextSpan,
  contextSpan,
  listContextNodes,
} from "../../conversation/context.ts";
import type { Compaction } from "../../conversation/entry.ts";
import { sumOf } from "../../shared/units.ts";
import type { Transcript } from "../../sources/reader/transcript.ts";

/** A context is held in memory, where text can take twice this, and the runtime's heap ends at 4 GB. */
const MAX_CONTEXT_BYTES = 1200 * 2 ** 20;

export interface Context {
  span: ContextSpan;
  leafId: string | null;
  /** The last compaction, whose summary is the first message in all but some other programs' contexts. */
  compaction?: Compaction;
  messages: ContextMessage[];
}

/** What the model is given at an entry: the last summary, the kept tail, then all later messages. */
export async function rebuildContext(transcript: Transcript, at?: string | null): Promise<Context> {
  const span = await transcript.query((tree) => contextSpan(tree, at));
  const nodes = listContextNodes(span);
  if (sumOf([...new Map(nodes.map(({ position, length }) => [position, length])).values()]) > MAX_CONTEXT_BYTES) {
    throw new GatewayError(
      "too-large",
      "This context takes over 1,200 MB, which is too much to load. It can still be read, searched and exported, and /new starts afresh.",
    );
  }
  const entries = await transcript.list(nodes);
  const compaction = entries.filter((entry) => entry.type === "compaction").find(({ id }) => id === span.boundary?.id);
  return { span, leafId: span.leafId, compaction, messages: buildContextMessages(span, entries) };
}
