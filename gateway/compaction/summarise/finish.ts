import { GatewayError } from "../../contract/errors.ts";
import { replaceLedgerHeadings } from "../../ledger/summary.ts";
import { maskSecrets } from "../../secrets.ts";
import { elideAt } from "../../text.ts";
import { ourDetails } from "../commit/details.ts";
import type { Job } from "../plan/prepare.ts";
import { flagInventedQuotes, type IsTyped, NOT_TYPED, tidyNarrative } from "./audit.ts";
import { DIGEST_HEADING, writeDigest } from "./digest.ts";
import { isSafeguard, type Narration } from "./narrate.ts";
import { safeguardSuffix } from "./suffix.ts";

const SUFFIX_SHARE = 0.35;
/** However large the ledger, what a summariser wrote may have this much of the narrative's size. */
const LEAST_SHARE = 0.25;
/** More than most text has, so that a first try is not too short. */
const CHARS_PER_TOKEN = 4.5;
const MIN_CHARS = 40;

/** The narrative as it is stored, in about `room` tokens: what a summariser wrote, or else the digest. */
export async function finishNarrative(
  job: Job,
  narration: Narration | undefined,
  room: number,
  isTyped: IsTyped,
): Promise<string> {
  return replaceLedgerHeadings(
    narration ? await fitNarration(job, narration, room, isTyped) : await fitDigest(job, room),
  );
}

async function fitDigest(job: Job, room: number): Promise<string> {
  return (await fitText(job, room, (chars) => writeDigest(job, chars))) || DIGEST_HEADING;
}

async function fitNarration(job: Job, { text, model }: Narration, room: number, isTyped: IsTyped): Promise<string> {
  const { plan } = job;
  const [tokens = 0] = await job.count([text]);
  if (tokens >= plan.replacedTokens) {
    throw new GatewayError(
      "model",
      `The summary by ${model}, at ${tokens} tokens, is no smaller than the ${plan.replacedTokens} that it would replace.`,
    );
  }
  const suffix = isSafeguard(job) ? await fitSuffix(job, Math.max(room * SUFFIX_SHARE, room - tokens)) : "";
  const [suffixTokens = 0] = await job.count([suffix]);
  const allowance = Math.max(room - suffixTokens, plan.narrativeTokens * LEAST_SHARE);
  const masked = tidyNarrative(maskSecrets(text), job.ledger.rules);
  const [tidyTokens = 0] = await job.count([masked]);
  const fitted =
    tidyTokens <= allowance ? masked : await fitText(job, allowance, (chars) => elideAt("\n", masked, chars));
  // After the trimming, which could part a quotation from its flag.
  return [flagInventedQuotes(fitted, isTyped).narrative.trim(), suffix].filter(Boolean).join("\n\n");
}

function fitSuffix(job: Job, maxTokens: number): Promise<string> {
  const { plan, settings } = job;
  const sent = plan.summarised.filter(({ omitted }) => !omitted);
  return fitText(job, maxTokens, (chars) => safeguardSuffix(sent, plan.kept, settings.recentTurnsPreserve, chars));
}

/** Writes a text to a size in characters, then smaller, until it fits a size in tokens. Empty if it never does. */
export async function fitText(
  job: Pick<Job, "count">,
  maxTokens: number,
  write: (chars: number) => string,
): Promise<string> {
  for (let chars = Math.floor(maxTokens * CHARS_PER_TOKEN); chars > MIN_CHARS; ) {
    const text = write(chars);
    const [tokens = 0] = await job.count([text]);
    if (tokens <= maxTokens) return text;
    chars = Math.floor(Math.min(chars, text.length) * (maxTokens / tokens) * 0.97);
  }
  return "";
}

/** All that the user is known to have typed. Quotations in an earlier summary of ours were checked when it was made. */
export function listTypedWords({ notes, plan, previousNarrative }: Job): string[] {
  const checked = ourDetails(plan.context.compaction) ? (previousNarrative ?? "").split("\n") : [];
  const typed = [...notes.messages.values()].flatMap(
    ({ text, statements }) => text || statements.map((one) => one.text),
  );
  return [...typed, ...checked.filter((line) => !line.includes(NOT_TYPED))];
}
