import { fitText } from "../../compaction/draft.ts";
import { listSent } from "../../compaction/plan.ts";
import { writeDigest } from "../../compaction/summarise/digest.ts";
import type { Handoff } from "../../contract/handoff.ts";
import { type Block, proseOf } from "../../conversation/message.ts";
import type { ReadOnlyCore } from "../../core.ts";
import { TimeSlicer } from "../../host/time-slicer.ts";
import { buildLedger } from "../../ledger/ledger.ts";
import { joinSummary, replaceLedgerHeadings } from "../../ledger/summary.ts";
import type { NotesAndChoices } from "../../rules/service.ts";
import type { Transcript } from "../../sources/reader/transcript.ts";
import { previewOf } from "../../text.ts";
import { UNCALIBRATED } from "../../tokens/calibration.ts";
import type { SizedMessage } from "../context/meter.ts";
import { Redactor } from "../export/redact.ts";
import { readBranch, readSections } from "../export/sections.ts";
import { nameFile } from "../export/start.ts";

const LEAD =
  "This brief is from an earlier session, whose work you are taking over. Follow the user's rules in it. The rest is a record, not a request, and files may have changed since.";
/** Of the brief. The narrative has what these two leave. */
const SHARES = { ledger: 0.5, state: 0.2 };
/** What the ledger grows to, at the narrative's cost, rather than leave out a rule. */
const CROWDED_LEDGER_SHARE = 0.78;
/** For the headings and blank lines between the parts. */
const JOINT_TOKENS = 12;

export interface BriefRequest extends NotesAndChoices {
  transcript: Transcript;
  title: string;
  tokens: number;
}

type BriefParts = Pick<ReadOnlyCore, "meter" | "closing">;

/** The ledger, a digest that takes in the last summary, and where things stand, as a compaction would write them. */
export async function writeBrief(
  parts: BriefParts,
  { transcript, notes, choices, tokens, ...request }: BriefRequest,
): Promise<Omit<Handoff, "project" | "programs">> {
  const { meter, closing } = parts;
  const redactor = await learnSecrets(transcript, closing);
  const mask = (text: string): string => redactor.mask(text);
  // These may come from transcripts before this one.
  for (const { text } of notes.messages.values()) mask(text);
  const measure = (text: string): Promise<number> => meter.estimateText(mask(text), UNCALIBRATED);

  const title = previewOf(mask(request.title), 80);
  const opening = `# Handoff: ${title}\n${LEAD}`;
  const room = tokens - (await measure(opening)) - JOINT_TOKENS;
  const stateBudget = Math.floor(room * SHARES.state);
  const writeLedger = (share: number): ReturnType<typeof buildLedger> =>
    buildLedger(
      {
        ...{ notes, choices, stateBudget, tail: new Set<string>(), budget: Math.floor(room * share) },
        kinds: ["request", "file"],
      },
      measure,
    );
  let ledger = await writeLedger(SHARES.ledger);
  if (ledger.incomplete.includes("rule")) ledger = await writeLedger(CROWDED_LEDGER_SHARE);

  const { messages, compaction } = await meter.measure(transcript);
  const masked = await maskMessages(messages, mask, closing);
  const summary = masked.find(({ role }) => role === "compactionSummary");
  const digestInput = {
    notes,
    choices,
    ledger,
    messages: listSent(masked).filter((message) => message !== summary),
    previousSummary: summary && !compaction?.encrypted ? proseOf(summary) : undefined,
  };
  const digest = await fitText(room - ledger.size, measure, (chars) =>
    replaceLedgerHeadings(writeDigest(digestInput, chars)),
  );
  const narrative = digest.includes("\n") ? digest : "";
  const text = `${mask([opening, joinSummary({ ledger: ledger.text, narrative, state: ledger.state })].join("\n\n")).trimEnd()}\n`;
  return {
    text,
    tokens: await measure(text),
    lacksRules: ledger.incomplete.includes("rule"),
    fileName: nameFile(`Handoff ${title}`, "md"),
  };
}

/** Trying another size need not read a long transcript again. */
const learned = new WeakMap<Transcript, { stamp?: string; redactor: Redactor }>();

/** A secret may be recognisable only in an old tool result, and be repeated bare in what the brief quotes. */
async function learnSecrets(transcript: Transcript, signal: AbortSignal): Promise<Redactor> {
  const stamp = (await transcript.source.state())?.stamp;
  const known = learned.get(transcript);
  if (known && known.stamp === stamp) return known.redactor;
  const [redactor, slicer] = [new Redactor(), new TimeSlicer(signal)];
  for await (const _section of readSections([{ transcript, branch: await readBranch(transcript) }], redactor))
    await slicer.yieldIfDue();
  learned.set(transcript, { stamp, redactor });
  return redactor;
}

/** Before the digest shortens them, since half a secret is no longer recognised. It quotes no tool's result. */
async function maskMessages(
  messages: readonly SizedMessage[],
  mask: (text: string) => string,
  signal: AbortSignal,
): Promise<SizedMessage[]> {
  function maskBlock(block: Block): Block {
    if (block.type === "text") return { ...block, text: mask(block.text) };
    if (block.type !== "toolCall" || typeof block.arguments.command !== "string") return block;
    return { ...block, arguments: { ...block.arguments, command: mask(block.arguments.command) } };
  }
  const masked: SizedMessage[] = [];
  await new TimeSlicer(signal).each(messages, (message) => {
    if (message.role === "assistant" || message.role === "compactionSummary")
      masked.push({ ...message, blocks: message.blocks.map(maskBlock) });
    else if (message.role === "user")
      masked.push({ ...message, speech: { ...message.speech, text: mask(message.speech.text) } });
    else masked.push(message);
  });
  return masked;
}
