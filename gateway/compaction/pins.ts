import { contextSpan } from "../context/rebuild.ts";
import { GatewayError } from "../contract/errors.ts";
import type { TranscriptAddress } from "../contract/method.ts";
import type { Core } from "../core.ts";
import { estimatedUsage } from "../store/row.ts";
import { customEntry, type NewEntry, PIN, RESTORED } from "../transcript/entry.ts";
import { messageOfEntry } from "../transcript/message.ts";
import { ourDetails } from "./details.ts";
import { itemOfMessage, type LedgerItem } from "./ledger/item.ts";
import { renderItem } from "./ledger/text.ts";

/** A pin stays in every later context, so a huge one would crowd out the conversation for good. */
const MAX_PIN_CHARS = 100_000;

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

export async function restoreFacts(core: Core, key: string, items: readonly LedgerItem[]): Promise<void> {
  items.forEach(requirePinnable);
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
  const message = messageOfEntry(await transcript.entry(entryId));
  const item = message && message.role !== "compactionSummary" ? itemOfMessage(message) : undefined;
  if (pinned && !item?.text) throw new GatewayError("invalid", "Only a message with text can be pinned.");
  if (item && pinned) {
    requirePinnable(item);
    if (!(await isInContext(core, session.key, entryId))) return restoreFacts(core, session.key, [item]);
  }
  await core.writer.append(session.key, [customEntry(PIN, { targetId: entryId, pinned })]);
}

/** As a message, or whole in the ledger. */
async function isInContext({ sessions }: Core, key: string, entryId: string): Promise<boolean> {
  const { transcript } = await sessions.open({ key });
  const { kept, later, boundary } = await transcript.query((tree) => contextSpan(tree));
  if ([...kept, ...later].some(({ id }) => id === entryId)) return true;
  const [compaction] = await transcript.entries(boundary ? [boundary] : []);
  return ourDetails(compaction)?.ledger.some(({ id, partial }) => id === entryId && !partial) ?? false;
}

function requirePinnable({ text }: LedgerItem): void {
  if (text.length > MAX_PIN_CHARS) {
    throw new GatewayError(
      "too-large",
      `This message has ${text.length} characters; one of up to ${MAX_PIN_CHARS} can be pinned.`,
    );
  }
}
