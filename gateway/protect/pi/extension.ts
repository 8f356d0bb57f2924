import type { FSWatcher } from "node:fs";
import type { StoredRecord } from "../../conversation/format.ts";
import { proseOf, speechOf } from "../../conversation/message.ts";
import { TimeSlicer } from "../../host/time-slicer.ts";
import { Notes } from "../../ledger/notes.ts";
import { nameProgramScopes, type ScopeNames } from "../../ledger/rule-store.ts";
import { asArray, textIn } from "../../shared/json.ts";
import { piFormat } from "../../sources/pi/format.ts";
import { type Injection, runGuarded } from "../runtime/guard.ts";
import { type KnownContext, listRetired, noteEntry } from "../runtime/reading.ts";
import { readProgramChoices, stampChoices, watchChoices } from "../runtime/scopes.ts";
import { composeText, limitForWindow } from "../runtime/text.ts";

/** The part of pi's interface for extensions that we use. */
interface PiContext {
  cwd: string;
  model?: { contextWindow?: number };
  sessionManager: { getSessionId(): string; getHeader(): { cwd?: string } | null; getBranch(): StoredRecord[] };
}

export interface Pi {
  on(name: string, handle: (event: { messages: StoredRecord[] }, context: PiContext) => Promise<unknown>): void;
}

/** The notes of a branch's first `count` entries, the last of which is `lastId`. */
interface Folded {
  notes: Notes;
  count: number;
  lastId?: unknown;
}

/** Adds the ledger to each request as it leaves. pi's own compaction, and its file, stay as they are. */
export function createExtension(folder: string): (pi: Pi) => void {
  return (pi) => {
    let folding: Promise<Folded> = Promise.resolve({ notes: new Notes(), count: 0 });
    let standing: { id: string; compactedAt: unknown; edits: string; text: string } | undefined;
    let latest: { terms: string; composed: Promise<Injection> } | undefined;
    let watcher: FSWatcher | undefined;

    /** One at a time, and from where the last one ended if that is on this branch. */
    function fold(entries: StoredRecord[]): Promise<Folded> {
      const next = async (last?: Folded): Promise<Folded> => {
        const goesOn = last && last.count > 0 && entries[last.count - 1]?.id === last.lastId;
        const notes = goesOn ? last.notes.copy() : new Notes();
        await new TimeSlicer().each(entries.slice(goesOn ? last.count : 0), (record) => {
          for (const entry of decode(record)) noteEntry(notes, entry);
        });
        return { notes, count: entries.length, lastId: entries.at(-1)?.id };
      };
      folding = folding.then(next, () => next());
      return folding;
    }

    async function compose(context: PiContext, names: ScopeNames): Promise<Injection> {
      const entries = listCompacted(context);
      const { notes } = await fold(entries);
      const choices = readProgramChoices(folder, names, notes);
      const known = describeContext(entries);
      const limit = limitForWindow(context.model?.contextWindow);
      const delivery = await composeText({ notes, choices, limit, retired: listRetired(choices, known) });
      return { ...delivery, compactionId: known.compaction?.id };
    }

    function composeOnce(context: PiContext, names: ScopeNames, compactedAt: unknown): Promise<Injection> {
      const terms = `${names.session} ${compactedAt} ${stampChoices(folder, names)} ${context.model?.contextWindow}`;
      if (latest?.terms !== terms) {
        latest = { terms, composed: compose(context, names) };
        latest.composed.catch(() => (latest = undefined));
      }
      return latest.composed;
    }

    /** While the user types. What fails here is tried again for the request, which reports it. */
    function startPreparing(context: PiContext): void {
      const prepare = async (): Promise<unknown> => composeOnce(context, nameScopes(context), findCompactedAt(context));
      prepare().catch(() => undefined);
    }

    /** The text for now. It is made again only after a compaction, a move in the tree or the user's edit. */
    async function refresh(context: PiContext, compactedAt: unknown): Promise<string | undefined> {
      const [id, names] = [context.sessionManager.getSessionId(), nameScopes(context)];
      const edits = stampChoices(folder, names);
      const isSamePlace = standing?.id === id && standing.compactedAt === compactedAt;
      if (isSamePlace && standing?.edits === edits) return standing.text;
      const moved = standing?.id === id ? "compaction" : "start";
      const about = { key: `${piFormat.id}:${id}`, occasion: isSamePlace ? "edit" : moved } as const;
      const delivery = await runGuarded(folder, about, () => composeOnce(context, names, compactedAt));
      standing = delivery && { id, compactedAt, edits, text: delivery.text };
      return standing?.text;
    }

    pi.on("session_start", async (_event, context) => {
      watcher?.close();
      watcher = watchChoices(folder, () => startPreparing(context));
      startPreparing(context);
    });
    pi.on("session_shutdown", async () => watcher?.close());
    // At once, so that the window need not show a loss until the next request.
    pi.on("session_compact", async (_event, context) => void (await refresh(context, findCompactedAt(context))));
    pi.on("context", async ({ messages }, context) => {
      const summary = messages.find(({ role }) => role === "compactionSummary");
      const text = await refresh(context, summary?.timestamp);
      if (text) addText(summary ?? messages.find(({ role }) => role === "user"), text);
      return { messages };
    });
  };
}

function nameScopes({ sessionManager: session, cwd }: PiContext): ScopeNames {
  return nameProgramScopes(piFormat.id, session.getSessionId(), session.getHeader()?.cwd ?? cwd);
}

/** As the summary in a request gives it. */
function findCompactedAt(context: PiContext): number | undefined {
  const compaction = listCompacted(context).at(-1);
  return compaction && Date.parse(textIn(compaction.timestamp));
}

function decode(record: StoredRecord): ReturnType<typeof piFormat.decode> {
  return piFormat.decode(record, { position: 0, length: 0, index: 0 });
}

/** The active branch, up to and with its last compaction. What follows is in the context anyway. */
function listCompacted({ sessionManager }: PiContext): StoredRecord[] {
  const branch = sessionManager.getBranch();
  return branch.slice(0, branch.findLastIndex(({ type }) => type === "compaction") + 1);
}

function describeContext(entries: StoredRecord[]): KnownContext {
  const last = entries.at(-1);
  const [compaction] = last ? decode(last) : [];
  if (!compaction?.message) return { carried: "", told: [] };
  const kept = entries.slice(entries.findLastIndex(({ id }) => id === last?.firstKeptEntryId)).flatMap(decode);
  const words = kept.flatMap(({ message }) => (message && speechOf(message)?.text) || []);
  const carried = [proseOf(compaction.message), ...words].join("\n");
  return { compaction: { id: compaction.id, time: compaction.time ?? 0 }, carried, told: [] };
}

/** The messages are copies for this request. Given a list with one more, pi would merge its system messages. */
function addText(message: StoredRecord | undefined, text: string): void {
  if (message?.role === "compactionSummary") message.summary = `${textIn(message.summary)}\n\n${text}`;
  else if (message) {
    const { content } = message;
    const blocks = typeof content === "string" ? [{ type: "text", text: content }] : asArray(content);
    message.content = [{ type: "text", text }, ...blocks];
  }
}
