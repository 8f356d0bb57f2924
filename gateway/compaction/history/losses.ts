import type { LossReport } from "../../contract/compaction.ts";
import { GatewayError } from "../../contract/errors.ts";
import type { Params, Result } from "../../contract/gateway.ts";
import { type Message, proseOf, speechOf, textOf } from "../../conversation/message.ts";
import { isRetired } from "../../ledger/choices.ts";
import type { LedgerItem } from "../../ledger/item.ts";
import { LossCheck, listFacts, MIN_FOUND_CHARS, type ModelInput, toMaskedFact } from "../../ledger/losses.ts";
import type { Notes } from "../../ledger/notes.ts";
import { findPresent } from "../../ledger/reminders.ts";
import { isInForce, listRules, withRevisions } from "../../ledger/rule-list.ts";
import { toKeptItem } from "../../ledger/stored.ts";
import { splitSummary } from "../../ledger/summary.ts";
import type { NotesAndChoices, RuleService } from "../../rules/service.ts";
import { maskSecrets } from "../../secrets.ts";
import type { SessionDirectory } from "../../sessions/directory.ts";
import type { Transcript } from "../../sources/reader/transcript.ts";
import { applyHygiene } from "../../views/context/hygiene.ts";
import { rebuildContext } from "../../views/context/rebuild.ts";
import { ourDetails } from "../stored.ts";
import { flagInventedQuotes, NOT_TYPED, typedAmong } from "../summarise/audit.ts";
import { findCompaction, findTipBefore, type PastCompaction } from "./origin.ts";

/** What a model is given by a summary and the messages after it. */
export function describeModelInput(
  summary: string,
  tail: readonly (Message & { omitted?: string })[],
  ledger: readonly LedgerItem[],
): ModelInput {
  const sent = tail.filter(({ omitted }) => !omitted);
  return {
    texts: [summary, ...sent.map((message) => maskSecrets(textOf(message)))],
    narrative: splitSummary(summary).narrative,
    entryIds: new Set(sent.map(({ entryId }) => entryId)),
    ledger,
  };
}

export function reportLosses(
  check: LossCheck,
  modelInput: ModelInput,
  { transcriptId, notes }: { transcriptId: string; notes: Notes },
  inventedQuotes: string[],
): LossReport {
  const { items, counts } = check.report(modelInput);
  const { total, lost } = counts.request;
  // Messages that earlier ledgers left out are counted, though they were not read again.
  const request = { total: total + notes.leftOut, lost: lost + notes.leftOut };
  return { transcriptId, items, counts: { ...counts, request }, inventedQuotes };
}

interface PastLoss extends NotesAndChoices {
  transcriptId: string;
  check: LossCheck;
  modelInput: ModelInput;
  summary: string;
}

/** All that was said before a past compaction, ours or another program's, and what that left the model with. */
async function readPastLoss(
  sessions: SessionDirectory,
  ruleService: RuleService,
  past: PastCompaction,
): Promise<PastLoss> {
  const { session, entry, after } = past;
  const before = await findTipBefore(sessions, past);
  const { notes } = await ruleService.read(session, { budget: Number.POSITIVE_INFINITY }, before);
  const now = await ruleService.read(session);
  // A rule that has been withdrawn since is no loss any more.
  const ended = new Set(listRules(now.notes, now.choices).flatMap((rule) => (isInForce(rule) ? [] : rule.id)));
  const tail = (await readSent(after.transcript, after.leafId)).filter(({ entryId }) => entryId !== entry.id);
  tail.push(...(await ruleService.additions.listAfter(session, after.transcript, entry)));
  const summary = maskSecrets(proseOf(entry.message));
  // What was kept only afterwards is reported as what it was then.
  const then = new Map(
    [...now.choices].filter(([, { action, time = 0 }]) => action !== "keep" || time <= (entry.time ?? 0)),
  );
  const facts = listFacts(notes, listRules(notes, then), then).filter(
    ({ id, kind }) => kind !== "rule" || !ended.has(id),
  );
  const modelInput = describeModelInput(summary, tail, ourDetails(entry)?.ledger ?? []);
  // A compaction may keep copies of messages, which have ids of their own.
  const copied = new Set(
    tail.flatMap((message) =>
      notes.messages.has(message.entryId) ? [] : maskSecrets(speechOf(message)?.text ?? "").trim() || [],
    ),
  );
  const originals = [...notes.messages.values()].filter(({ text }) => copied.has(text)).map(({ id }) => id);
  modelInput.entryIds = new Set([...modelInput.entryIds, ...originals]);
  return {
    notes,
    choices: now.choices,
    transcriptId: before.transcript.source.transcriptId,
    check: new LossCheck(facts),
    modelInput,
    summary,
  };
}

async function readSent(transcript: Transcript, leafId?: string | null): Promise<Message[]> {
  return applyHygiene((await rebuildContext(transcript, leafId)).messages).messages;
}

export async function describeCompaction(
  sessions: SessionDirectory,
  ruleService: RuleService,
  past: PastCompaction,
): Promise<Result<"compaction.detail">> {
  const loss = await readPastLoss(sessions, ruleService, past);
  const { check, modelInput, summary, notes, choices } = loss;
  // Ours were checked when they were written.
  const claims = modelInput.narrative.split("\n").filter((line) => !ourDetails(past.entry) || line.includes(NOT_TYPED));
  const typed = typedAmong([...notes.messages.values()].map(({ text }) => text));
  const report = reportLosses(check, modelInput, loss, flagInventedQuotes(claims.join("\n"), typed).invented);
  const shown = new Set(report.items.map(({ id }) => id));
  const missing = check.facts.filter(({ id, kind }) => shown.has(id) && kind !== "attachment" && kind !== "secret");
  const context = await rebuildContext(sessions.transcriptOf(past.session));
  const added = await ruleService.additions.findStanding(past.session, context.compaction);
  const sent = [...applyHygiene(context.messages).messages, ...(added ? [added.message] : [])];
  const sentIds = new Set(sent.map(({ entryId }) => entryId));
  const isBack = ({ id, kind, text }: LedgerItem): boolean =>
    kind !== "request" || text.length >= MIN_FOUND_CHARS || sentIds.has(id);
  const back = new Set([...findPresent(missing, sent)].filter(isBack).map(({ id }) => id));
  return {
    summary,
    ledger: modelInput.ledger.map((item) => ({
      ...toMaskedFact(item),
      retired: isRetired(choices, item.id) || undefined,
    })),
    loss: {
      ...report,
      encrypted: past.entry.encrypted || undefined,
      items: report.items.map((item) => ({ ...item, kept: back.has(item.id) || undefined })),
    },
  };
}

/** The whole text of the dropped facts that the user chose from a loss report, and what may revise them. */
export async function findDropped(
  sessions: SessionDirectory,
  ruleService: RuleService,
  params: Params<"compaction.keep">,
): Promise<{ chosen: LedgerItem[]; revisions: LedgerItem[] }> {
  const past = await findCompaction(sessions, params, params.entryId);
  const { check, modelInput, notes, choices } = await readPastLoss(sessions, ruleService, past);
  const chosen = check.findMissing(modelInput).filter(({ id }) => params.factIds.includes(id));
  if (chosen.length === 0) throw new GatewayError("not-found", "That compaction dropped no such item.");
  if (chosen.some(({ kind }) => kind === "attachment" || kind === "secret"))
    throw new GatewayError("invalid", "An attachment or a key cannot be kept. Send it again if the model needs it.");
  const rules = listRules(notes, choices);
  const named = rules.filter(({ id }) => params.factIds.includes(id));
  return {
    chosen: chosen.map(toKeptItem),
    revisions: [...withRevisions(named, rules)].slice(named.length).map(({ item }) => item),
  };
}
