import { join } from "node:path";
import { LRUCache } from "lru-cache";
import type { Occasion } from "../../contract/protect.ts";
import { statIfPresent } from "../../files/stamp.ts";
import { SessionQueues } from "../../sessions/queues.ts";
import { asRecord, textIn } from "../../shared/json.ts";
import { BUNDLE } from "../protector.ts";
import { runGuarded } from "../runtime/guard.ts";
import { watchChoices } from "../runtime/scopes.ts";
import { type Chat, type Composed, HomeReader, type PluginLocation } from "./home-reader.ts";
import { PREPARED_CHATS, PreparedTexts } from "./prepared-texts.ts";

const REMEMBERED_CHATS = 500;

/** The part of OpenClaw's interface for plugins that we use. */
export interface HookContext {
  agentId?: string;
  sessionKey?: string;
  sessionId?: string;
  runId?: string;
  trigger?: string;
  modelProviderId?: string;
  modelId?: string;
}

interface HookEvent {
  messages?: unknown[];
  sessionId?: string;
  nextSessionId?: string;
  reason?: string;
}

export interface PromptAddition {
  appendSystemContext?: string;
  prependContext?: string;
}

export interface OpenClaw {
  config?: { plugins?: { slots?: { contextEngine?: string } } };
  on(name: string, handle: (event: HookEvent, context: HookContext) => Promise<PromptAddition | undefined>): void;
}

/** Enough of a context to tell, without reading anything, that it has only grown. */
interface Glance {
  first: string;
  count: number;
  runId?: string;
}

interface Standing extends Omit<Composed, "isCurrent"> {
  chat: Chat;
  stamp: string;
  /** Absent until a turn has used it. */
  seen?: Glance;
}

/**
 * Adds the ledger to the system prompt of each turn. It takes no slot, so OpenClaw's own compaction, or another
 * context engine, works as before. Returns the plugin's `register`, which OpenClaw may call several times.
 */
export function createPlugin(site: PluginLocation): (openclaw: OpenClaw) => void {
  const { folder } = site;
  const reader = new HomeReader(site);
  const queues = new SessionQueues();
  const standings = new LRUCache<string, Standing>({ max: REMEMBERED_CHATS });
  const texts = new PreparedTexts(reader);
  // OpenClaw may go on calling us for a while after Off.
  const isOn = (): boolean => statIfPresent(join(folder, BUNDLE)) !== undefined;

  /** Work that is too late for this turn is ready for the next. */
  async function guard(key: string, work: (before?: Standing) => Promise<Standing>): Promise<Standing | undefined> {
    let standing: Standing | undefined;
    const delivery = await runGuarded(folder, { key, occasion: "turn" }, () =>
      queues.run(key, async () => {
        const before = standings.get(key);
        standings.delete(key);
        standing = await work(before);
        standings.set(key, standing);
        return { ...standing.delivery, occasion: nameOccasion(before, standing) };
      }),
    );
    return delivery && standing;
  }

  async function read(chat: Chat): Promise<Standing> {
    return { ...(await texts.take(chat)), chat };
  }

  /** At the start, and after the user's edit. No run is recorded for a text until a turn takes it. */
  async function prepareLatest(): Promise<void> {
    const lacksText = (chat: Chat): boolean => standings.peek(chat.key)?.stamp !== reader.stamp(chat);
    const others = (await reader.listChats()).filter(({ key }) => !standings.has(key)).slice(0, PREPARED_CHATS);
    const chats = [...Array.from(standings.values(), ({ chat }) => chat), ...others].filter(lacksText);
    for (const chat of chats.slice(0, PREPARED_CHATS))
      await queues.run(chat.key, async () => lacksText(chat) && texts.prepare(chat));
  }

  /** What fails here is tried again by the turn, which reports it. */
  function startPreparing(): void {
    if (isOn()) prepareLatest().catch(() => undefined);
  }

  function refresh(chat: Chat, first: () => Promise<void>): Promise<unknown> {
    return guard(chat.key, () => first().then(() => read(chat)));
  }

  async function beginTurn(chat: Chat, glance: Glance, engineMayCompact: boolean): Promise<PromptAddition | undefined> {
    const standing = await guard(chat.key, async (before) => {
      if (!before || before.sessionId !== chat.sessionId) return read(chat);
      const isWhole = !before.seen || hasOnlyGrown(before.seen, glance);
      if (isWhole && before.stamp === reader.stamp(chat)) return before;
      if (!isWhole && engineMayCompact) await reader.markCompaction(chat);
      return read(chat);
    });
    if (!standing) return undefined;
    // An open request is told to the turn that follows the compaction, and to no later one.
    if (standing.seen && standing.seen.runId !== glance.runId) standing.request = undefined;
    standing.seen = glance;
    return { appendSystemContext: standing.delivery.text || undefined, prependContext: standing.request };
  }

  watchChoices(folder, startPreparing);

  return (openclaw) => {
    const hasOtherEngine = (openclaw.config?.plugins?.slots?.contextEngine ?? "legacy") !== "legacy";

    function on(name: string, handle: (chat: Chat, event: HookEvent, context: HookContext) => Promise<unknown>): void {
      openclaw.on(name, async (event, context) => {
        try {
          const chat = isOn() && reader.identify(context);
          return chat ? ((await handle(chat, event, context)) as PromptAddition | undefined) : undefined;
        } catch {
          return undefined;
        }
      });
    }

    on("before_prompt_build", (chat, { messages = [] }, { runId, trigger }) => {
      const { role, timestamp } = asRecord(messages[0]);
      const glance = { first: `${textIn(role)} ${textIn(timestamp)}`, count: messages.length, runId };
      // A heartbeat may be given less of the history.
      return beginTurn(chat, glance, hasOtherEngine && trigger !== "heartbeat");
    });

    on("before_compaction", async (chat) => void reader.readAhead(chat).catch(() => undefined));

    on("after_compaction", async (named) => {
      const chat = { ...standings.get(named.key)?.chat, ...named, sessionId: undefined };
      await refresh(chat, () => reader.markCompaction(chat));
    });

    on("session_end", async (named, { reason = "", sessionId, nextSessionId }) => {
      const chat = { ...standings.get(named.key)?.chat, ...named, sessionId: nextSessionId };
      if (reason === "deleted") reader.forget(chat);
      else if (reason === "new" || reason === "reset") await refresh(chat, async () => reader.forget(chat));
      else if (reason === "daily" || reason === "idle") await refresh(chat, () => reader.carryFrom(chat, sessionId));
    });

    openclaw.on("gateway_start", async () => void startPreparing());
  };
}

function hasOnlyGrown(before: Glance, now: Glance): boolean {
  if (before.count === 0) return !now.first.startsWith("compactionSummary");
  const isRetry = now.count === before.count && now.runId === before.runId;
  return now.first === before.first && (now.count > before.count || isRetry);
}

function nameOccasion(before: Standing | undefined, now: Standing): Occasion {
  if (!before) return "start";
  if (before.point !== now.point) return now.follows;
  return before.delivery.text === now.delivery.text ? "turn" : "edit";
}
