import { GatewayError } from "../../contract/errors.ts";
import type { HandlersOf } from "../../contract/method.ts";
import type { EntryView, TreeRow, transcriptMethods, UsagePoint } from "../../contract/transcript.ts";
import type { Message } from "../../conversation/message.ts";
import type { ReadOnlyCore } from "../../core.ts";
import { isKept } from "../../ledger/choices.ts";
import type { RuleService } from "../../rules/service.ts";
import type { OpenedTranscript } from "../../sessions/directory.ts";
import { inBatches } from "../../sources/reader/source.ts";
import { TRANSCRIPT_VERSION } from "../../sources/session-format/stored-entry.ts";
import { excerptOf } from "../../text.ts";
import { findEntryStates } from "../context/membership.ts";
import { readPage } from "./page.ts";
import { type LaidRow, TreeLayouts } from "./tree-layout.ts";
import { endingAt, type SeriesPoint, usageSeries } from "./usage-series.ts";
import { previewOfEntry, renderEntryBody } from "./view.ts";

const ENTRY_CHARS = 400_000;
const MAX_IMAGE_CHARS = 30 * 2 ** 20;
/** Formats that cannot carry scripts or remote references. */
const SHOWN_IMAGE = /^image\/(?:png|jpe?g|gif|webp|avif|bmp)$/i;

export function transcriptHandlers(
  { sessions, meter, contexts }: Pick<ReadOnlyCore, "sessions" | "meter" | "contexts">,
  ruleService: Pick<RuleService, "readChoices">,
): Omit<HandlersOf<typeof transcriptMethods>, "transcript.pin"> {
  const layouts = new TreeLayouts();

  /** What is kept of an earlier transcript is recorded in the current one, and of another program's in our own folder. */
  async function markKept({ session, current }: OpenedTranscript, entries: EntryView[]): Promise<EntryView[]> {
    if (current && session.agent.capabilities.ofHome) return entries;
    const choices = await ruleService.readChoices(session);
    return entries.map((entry) => ({ ...entry, pinned: isKept(choices, entry.id) || undefined }));
  }

  return {
    async "transcript.page"(params) {
      const opened = await sessions.open(params);
      const page = await readPage(opened.transcript, params, (ids, atHand) =>
        findEntryStates(sessions, opened, ids, params.at, atHand),
      );
      return { ...page, entries: await markKept(opened, page.entries) };
    },

    async "transcript.tokens"(params) {
      const { session, transcript } = await sessions.open(params);
      const { calibration, messages: inContext } = await contexts.view(session, transcript);
      const sizes = new Map(inContext.map(({ entryId, tokens }) => [entryId, tokens]));
      const others = params.entryIds.filter((id) => !sizes.has(id));
      const nodes = await transcript.query((tree) => others.flatMap((id) => tree.find(id) ?? []));
      for (const batch of inBatches(nodes)) {
        const messages: Message[] = [];
        for await (const { message } of transcript.read(batch)) if (message) messages.push(message);
        const tokens = await meter.estimateMessages(messages, calibration);
        for (const [at, { entryId }] of messages.entries()) sizes.set(entryId, tokens[at] ?? 0);
      }
      return Object.fromEntries(params.entryIds.flatMap((id) => (sizes.has(id) ? [[id, sizes.get(id) ?? 0]] : [])));
    },

    async "transcript.entry"(params) {
      const opened = await sessions.open(params);
      const { transcript } = opened;
      const query = { around: params.entryId, limit: 1 };
      const page = await readPage(transcript, query, (ids) => findEntryStates(sessions, opened, ids), ENTRY_CHARS);
      const { node, parentId } = await transcript.query((tree) => {
        const node = tree.get(params.entryId);
        return { node, parentId: tree.parentOf(node)?.id ?? node.parentId ?? null };
      });
      const stored = JSON.stringify(await transcript.record(node), null, 2);
      const { text: json, omittedChars = 0 } = excerptOf(stored, ENTRY_CHARS);
      return {
        entry: (await markKept(opened, page.entries))[0] as EntryView,
        parentId,
        bytes: node.length,
        json,
        omittedChars,
      };
    },

    async "transcript.image"(params) {
      const { transcript } = await sessions.open(params);
      const block = (await transcript.get(params.entryId)).message?.blocks[params.index];
      if (block?.type !== "image") throw new GatewayError("not-found", "The entry has no such image.");
      if (!SHOWN_IMAGE.test(block.mimeType)) throw new GatewayError("invalid", "Images of this type are not shown.");
      if (block.data.length > MAX_IMAGE_CHARS) throw new GatewayError("too-large", "An image over 30 MB is not shown.");
      return { dataUrl: `data:${block.mimeType};base64,${block.data}` };
    },

    async "transcript.info"(params) {
      const { transcript } = await sessions.open(params);
      const { entryCount } = await transcript.whole();
      return {
        location: transcript.source.location,
        bytes: (await transcript.source.state())?.bytes ?? 0,
        version: (await transcript.header())?.version ?? TRANSCRIPT_VERSION,
        entryCount,
        problems: await transcript.problems(),
      };
    },

    async "transcript.tree"({ expanded, reveal, offset, limit, ...address }) {
      const { transcript } = await sessions.open(address);
      const laid = layouts.of(await transcript.whole(), expanded, reveal);
      const shown = laid.slice(offset, offset + limit);
      const rows: TreeRow[] = [];
      for await (const entry of transcript.read(shown.map(({ node }) => node))) {
        const { node: _node, ...place } = shown[rows.length] as LaidRow;
        rows.push({
          ...place,
          id: entry.id,
          kind: renderEntryBody(entry, 1).kind,
          preview: previewOfEntry(entry),
          time: entry.time,
        });
      }
      const rowWhere = (test: (row: LaidRow) => boolean): number | undefined => {
        const at = laid.findIndex(test);
        return at < 0 ? undefined : at;
      };
      return {
        rows,
        total: laid.length,
        leafRow: rowWhere(({ isLeaf }) => isLeaf),
        revealedRow: rowWhere(({ node }) => node.id === reveal),
      };
    },

    async "transcript.usage"(params) {
      const { session, transcript } = await sessions.open(params);
      const series = usageSeries(await transcript.whole());
      const points: UsagePoint[] = [];
      for await (const entry of transcript.read(series.map(({ node }) => node))) {
        const { node: _node, ...point } = series[points.length] as SeriesPoint;
        points.push({ ...point, entryId: entry.id, time: entry.time });
      }
      const isMeasured = points.at(-1)?.source !== "estimated";
      return isMeasured ? points : endingAt(points, (await contexts.view(session, transcript)).tokens);
    },
  };
}
