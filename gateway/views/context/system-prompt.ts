import type { PromptPart } from "../../contract/context.ts";
import type { SessionRow } from "../../home/store/row.ts";
import { parseRecord } from "../../shared/json.ts";
import { sumOf } from "../../shared/units.ts";
import { readPromptReport } from "../../sources/openclaw/prompt-report.ts";
import { PROGRAMS } from "../../sources/programs.ts";
import { type PromptParts, SESSION_PROMPT_LOG } from "../../sources/prompt-parts.ts";
import type { Cursor } from "../../sources/reader/source.ts";
import type { Transcript } from "../../sources/reader/transcript.ts";
import { previewOf } from "../../text.ts";
import type { ContextMeter, MeasuredContext } from "./meter.ts";

const CHARACTERS_PER_TOKEN = 4;
const MOST_PARTS = 300;

interface Followed {
  cursor: Cursor;
  /** The parts as they stood after each line that changed them. */
  states: (PromptParts & { position: number })[];
}

/** Itemises system prompts, where their program records the parts. */
export class SystemPrompts {
  readonly #meter: ContextMeter;
  readonly #followed = new WeakMap<Transcript, Promise<Followed | undefined>>();

  constructor(meter: ContextMeter) {
    this.#meter = meter;
  }

  /** Largest first, and together no more than the `total` that the gauge shows. `row` is given for the latest turn. */
  async itemise(
    transcript: Transcript,
    { leafId, calibration }: MeasuredContext,
    total: number,
    row?: SessionRow,
  ): Promise<PromptPart[]> {
    let parts: PromptPart[] = (row ? readPromptReport(row) : []).map(({ characters, ...part }) => ({
      ...part,
      tokens: characters / CHARACTERS_PER_TOKEN,
    }));
    // Of a home's own transcripts none holds its prompt, and a search for one would read all of it.
    if (transcript.source.format && leafId !== null) {
      const { position } = await transcript.query((tree) => tree.get(leafId));
      const state = (await this.#follow(transcript))?.states.findLast((one) => one.position <= position);
      const named = (["sections", "tools"] as const).flatMap((group) =>
        Array.from(state?.[group] ?? [], ([name, text]) => ({ isTool: group === "tools", name, text })),
      );
      const sizes = await this.#meter.estimateTexts(
        named.map(({ text }) => text),
        calibration,
      );
      parts = named.map(({ isTool, name }, at) => ({
        kind: isTool ? "tool" : "section",
        name,
        tokens: sizes[at] ?? 0,
      }));
    }
    const present = parts.filter(({ tokens }) => tokens > 0);
    const scale = Math.min(1, total / sumOf(present.map(({ tokens }) => tokens)));
    return present
      .sort((a, b) => b.tokens - a.tokens)
      .slice(0, MOST_PARTS)
      .map((part) => ({ ...part, name: previewOf(part.name), tokens: Math.floor(part.tokens * scale) }))
      .filter(({ tokens }) => tokens > 0);
  }

  #follow(transcript: Transcript): Promise<Followed | undefined> {
    const earlier = this.#followed.get(transcript)?.catch(() => undefined);
    const followed = Promise.resolve(earlier).then((known) => readOn(transcript, known));
    this.#followed.set(transcript, followed);
    return followed;
  }
}

async function readOn({ source }: Transcript, known: Followed | undefined): Promise<Followed | undefined> {
  const state = await source.state();
  if (!state) return undefined;
  const log = PROGRAMS.find(({ format }) => format === source.format)?.promptLog ?? SESSION_PROMPT_LOG;
  const { cursor, states } =
    known && (await known.cursor.isIntact()) ? known : { cursor: source.cursor(0), states: [] };
  await cursor.advance(state.end, ({ text, position, unfinished }) => {
    const record = !unfinished && text?.includes(log.marker) ? parseRecord(text.trim()) : undefined;
    if (!record) return !unfinished;
    const last = states.at(-1);
    const next = { position, sections: new Map(last?.sections), tools: new Map(last?.tools) };
    log.apply(record, next);
    states.push(next);
    return true;
  });
  return { cursor, states };
}
