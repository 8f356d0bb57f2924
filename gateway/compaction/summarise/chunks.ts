import type { Message } from "../../conversation/message.ts";
import { elide, headOf } from "../../text.ts";
import { possibleCuts } from "../plan/cut.ts";
import type { CountTexts } from "../plan/prepare.ts";
import { transcribe } from "./prompts.ts";

/** Text for the summariser that should stay together. */
export interface Block {
  text: string;
  /** A tool call with its results: if it is too large it is shortened, never parted. */
  indivisible: boolean;
}

export function blocksOf(messages: readonly Message[]): Block[] {
  const bounds = [...new Set([0, ...possibleCuts(messages), messages.length])];
  return bounds.slice(1).map((end, at) => {
    const members = messages.slice(bounds[at], end);
    return { text: members.map(transcribe).join("\n"), indivisible: members.length > 1 };
  });
}

/** Packs blocks, in order, into as few texts as will each stay within `capacity` tokens. */
export async function packChunks(blocks: readonly Block[], capacity: number, count: CountTexts): Promise<string[]> {
  const chunks: string[] = [];
  let used = Number.POSITIVE_INFINITY;
  for (const { text, tokens } of await fitBlocks(blocks, capacity, count)) {
    if (used + tokens > capacity) {
      chunks.push(text);
      used = tokens;
    } else {
      chunks[chunks.length - 1] += `\n${text}`;
      used += tokens;
    }
  }
  return chunks;
}

async function fitBlocks(
  blocks: readonly Block[],
  capacity: number,
  count: CountTexts,
): Promise<{ text: string; tokens: number }[]> {
  const counts = await count(blocks.map(({ text }) => `${text}\n`));
  const fitted: { text: string; tokens: number }[] = [];
  for (const [at, { text, indivisible }] of blocks.entries()) {
    const tokens = counts[at] ?? 0;
    const chars = Math.max(16, Math.floor((text.length * capacity * 0.85) / tokens));
    if (tokens <= capacity || text.length <= 128) fitted.push({ text, tokens });
    else {
      const pieces = indivisible ? [elide(text, Math.max(16, chars - 50))] : split(text, chars);
      fitted.push(
        ...(await fitBlocks(
          pieces.map((piece) => ({ text: piece, indivisible })),
          capacity,
          count,
        )),
      );
    }
  }
  return fitted;
}

function split(text: string, chars: number): string[] {
  const pieces: string[] = [];
  for (let rest = text; rest; rest = rest.slice(pieces.at(-1)?.length)) pieces.push(headOf(rest, chars));
  return pieces;
}
