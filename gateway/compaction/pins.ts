import { contextSpan } from "../context/rebuild.ts";
import { GatewayError } from "../contract/errors.ts";
import type { TranscriptAddress } from "../contract/method.ts";
import type { Core } from "../core.ts";
import { windowOf } from "../sessions/window.ts";
import { estimatedUsage } from "../store/row.ts";
import { customEntry, type NewEntry, PIN, RESTORED, RETIRE } from "../transcript/entry.ts";
import { messageOfEntry } from "../transcript/message.ts";
import type { Transcript } from "../transcript/transcript.ts";
import type { TreeNode } from "../transcript/tree.ts";
import { itemOfMessage, type LedgerItem } from "./ledger/item.ts";
import { renderItem } from "./ledger/text.ts";
import { ledgerAt } from "./ledger/unseen.ts";

/** A pin stays in every later context, so a huge one would crowd out the conversation for good. */
const MAX_PIN_CHARS = 100_000;
/** Of the window that the system prompt and tools leave. */
const MAX_PIN_SHARE = 0.5;
/** Fits any window, so nothing need be counted. */
const SMALL_PIN_CHARS = 1000;

/** Facts that have left the context, as a message that puts them back. */
export function restoringText(items: readonly LedgerItem[]): string {
  const lead =
    "The user brought these back from earlier in the conversation. Rules in them still hold; they are not new requests.";
  return [lead, ...items.map(renderItem)].join("\n");
}

/** Puts facts back into the context at once, and pins them for the compactions to come. */
export function restoringEntries(items: readonly LedgerItem[]): NewEntry[] {
  if (items.length === 0) return [];
  return [
    { type: "custom_message", customType: RESTORED, content: restoringText(items), display: true },
    ...items.map((item) => customEntry(PIN, { targetId: item.id, pinned: true, fact: { ...item, open: undefined } })),
  ];
}

/** Copies of the pins and retirements among these nodes, to be written again elsewhere. */
export async function wishesAmong(transcript: Transcript, nodes: readonly TreeNode[]): Promise<NewEntry[]> {
  const entries = await transcript.entries(nodes.filter(({ detail }) => detail === PIN || detail === RETIRE));
  return entries.map(({ type, customType, data }) => ({ type, customType, data }));
}

export async function restoreFacts(core: Core, key: string, items: readonly LedgerItem[]): Promise<void> {
  await requirePinnable(core, key, items);
  await core.writer.append(key, restoringEntries(items));
  await refreshRowTokens(core, key);
}

/** Brings the list's figure in line with a context that changed without a model call. Returns it. */
export async function refreshRowTokens(
  { sessions, meter, writer }: Core,
  key: string,
  fields: Record<string, unknown> = {},
): Promise<number> {
  const { tokens } = await meter.measure((await sessions.open({ key })).transcript);
  await writer.update(key, () => ({ ...estimatedUsage(tokens), ...fields }));
  return tokens;
}

export async function pinMessage(
  core: Core,
  address: TranscriptAddress,
  entryId: string,
  pinned: boolean,
): Promise<void> {
  const { session, transcript } = await core.sessions.open(address);
  const { key } = session;
  const message = messageOfEntry(await transcript.entry(entryId));
  if (pinned) {
    const item = message && message.role !== "compactionSummary" ? itemOfMessage(message) : undefined;
    if (!item?.text) throw new GatewayError("invalid", "Only a message with text can be pinned.");
    if (!(await isInContext(core, key, entryId))) return restoreFacts(core, key, [item]);
    await requirePinnable(core, key, [item]);
  }
  await core.writer.append(key, [customEntry(PIN, { targetId: entryId, pinned })]);
}

/** As a message, or whole in the ledger. */
async function isInContext({ sessions }: Core, key: string, entryId: string): Promise<boolean> {
  const { transcript } = await sessions.open({ key });
  const { kept, later, boundary } = await transcript.query((tree) => contextSpan(tree));
  if ([...kept, ...later].some(({ id }) => id === entryId)) return true;
  return (await ledgerAt(transcript, boundary))?.ledger.some(({ id, partial }) => id === entryId && !partial) ?? false;
}

async function requirePinnable(core: Core, key: string, items: readonly LedgerItem[]): Promise<void> {
  const long = items.find(({ text }) => text.length > MAX_PIN_CHARS);
  if (long) {
    throw new GatewayError(
      "too-large",
      `This message has ${long.text.length} characters; one of up to ${MAX_PIN_CHARS} can be pinned.`,
    );
  }
  const text = items.map(renderItem).join("\n");
  if (text.length <= SMALL_PIN_CHARS) return;
  const { session, transcript } = await core.sessions.open({ key });
  const { model, calibration, fixedTokens } = await core.meter.measure(transcript);
  const { window } = await windowOf(core, session, model);
  const tokens = await core.meter.estimateText(text, calibration);
  if (window && tokens > (window - fixedTokens) * MAX_PIN_SHARE) {
    throw new GatewayError(
      "too-large",
      `At about ${tokens} tokens, this is too large to pin: it would leave little room in a window of ${window}.`,
    );
  }
}
