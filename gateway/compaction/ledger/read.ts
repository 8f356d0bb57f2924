import { GatewayError } from "../../contract/errors.ts";
import type { Pace } from "../../pace.ts";
import { TRANSCRIPT_VERSION } from "../../transcript/entry.ts";
import { messageOfEntry } from "../../transcript/message.ts";
import { limitNesting, parseEntry } from "../../transcript/scan.ts";
import { inBatches } from "../../transcript/source.ts";
import { ourDetails } from "../details.ts";
import type { FactCollector } from "./collector.ts";
import { mayHoldFacts } from "./sieve.ts";
import { isSaid, type Stretch } from "./unseen.ts";

/** The agent's and the tools' identifiers are sought only this far back, which is beyond any one window. */
export const NEAR_BYTES = 16 * 2 ** 20;

export interface Reading {
  /** The messages that stay in the context, and so need no ledger. */
  keptIds: ReadonlySet<string>;
  /** Messages that no person typed are collected only if they are among these. */
  wantedIds: ReadonlySet<string>;
  pace: Pace;
  /** How much history follows what is read. */
  bytesAfter?: number;
  onProgress?(bytesDone: number): void;
}

export function bytesOf(stretches: readonly Stretch[]): number {
  return stretches.reduce((total, { nodes }) => nodes.reduce((sum, { length }) => sum + length, total), 0);
}

/** Gives a collector the messages of these stretches. Of distant ones, it parses only those that can matter. */
export async function readInto(collector: FactCollector, stretches: Stretch[], reading: Reading): Promise<void> {
  const { keptIds, wantedIds, pace, bytesAfter = 0, onProgress } = reading;
  const distantBytes = bytesOf(stretches) + bytesAfter - NEAR_BYTES;
  let done = 0;
  for (const { transcript, nodes } of stretches) {
    const { source } = transcript;
    const version = (await transcript.header())?.version ?? TRANSCRIPT_VERSION;
    const batches = [...inBatches(nodes)];
    let next: Promise<string[]> | undefined;
    for (const [index, batch] of batches.entries()) {
      const lines = await (next ?? source.read(batch));
      // The next batch is read while this one is parsed. If it fails, that is thrown when its turn comes.
      const following = batches[index + 1];
      next = following && source.read(following);
      next?.catch(() => undefined);
      await pace.each(batch, (node, at) => {
        done += node.length;
        if (!isSaid(node) || keptIds.has(node.id)) return;
        const [line = "", wanted, distant] = [lines[at], wantedIds.has(node.id), done < distantBytes];
        if (distant && !wanted && !mayHoldFacts(node, line, collector.awaitedCalls)) return;
        const entry = parseEntry(line, version, node.index);
        if (entry?.id !== node.id) {
          throw new GatewayError("conflict", `${source.location} was rewritten while it was being read. Try again.`);
        }
        if (wanted || !distant) limitNesting(entry);
        const message = ourDetails(entry) ? undefined : messageOfEntry(entry);
        if (message) collector.add(message, { wanted, distant });
      });
      await pace.rest();
      onProgress?.(done);
    }
  }
}
