import { asArray, asNumber, asRecord, asString } from "../../../shared/json.ts";
import type { Lines } from "../../reader/lines-source.ts";
import { type StoredEntry, TRANSCRIPT_VERSION } from "../../session-format/stored-entry.ts";
import type { OpenClawLink } from "../link/link.ts";
import type { Payload } from "../link/socket.ts";

const FIRST_PAGE = 50;
const LARGEST_PAGE = 1000;
const MAX_MESSAGE_CHARS = 500_000;

export const NO_SUMMARY =
  "OpenClaw's gateway does not send this compaction's summary or say what it kept, so the context shown lacks both. Open the data folder on the gateway's host to see them.";

/** A session's history as its gateway sends it, turned into the lines of a transcript. */
export class RemoteHistory {
  readonly #link: OpenClawLink;
  readonly #key: string;
  readonly #sessionId: string;
  /** What is known of compactions beyond their markers, by entry id. */
  readonly #compactions = new Map<string, Payload>();
  /** The messages that history holds only a note for, by entry id. */
  readonly #oversized = new Map<string, unknown>();
  #messages = new Map<string, Payload>();
  #lines: Lines | undefined;
  #loading: Promise<Lines> | undefined;
  #isStale = true;

  constructor(link: OpenClawLink, key: string, sessionId: string) {
    this.#link = link;
    this.#key = key;
    this.#sessionId = sessionId;
  }

  markStale(): void {
    this.#isStale = true;
  }

  /** While the connection is down, what was last fetched. */
  async load(): Promise<Lines> {
    await this.#loading;
    if (this.#lines && !this.#loading && (!this.#isStale || this.#link.connection !== "connected")) return this.#lines;
    this.#loading ??= this.#fetch().finally(() => {
      this.#loading = undefined;
    });
    return this.#loading;
  }

  /** History leaves summaries out, but the answer to our own request to compact had this one. */
  async noteLastCompaction(result: Payload): Promise<void> {
    this.markStale();
    await this.load();
    const id = [...this.#messages].findLast(([, message]) => marksOf(message).kind === "compaction")?.[0];
    if (id) this.#compactions.set(id, result);
    this.#render();
  }

  async #fetch(): Promise<Lines> {
    this.#isStale = false;
    try {
      this.#messages = await this.#fetchMessages();
      await this.#fetchCheckpoints();
    } catch (error) {
      this.#isStale = true;
      throw error;
    }
    return this.#render();
  }

  /** Pages back from the newest message until it meets one that is already here. */
  async #fetchMessages(): Promise<Map<string, Payload>> {
    const pages: Payload[][] = [];
    let limit = this.#messages.size > 0 ? FIRST_PAGE : LARGEST_PAGE;
    for (let offset = 0; ; limit = LARGEST_PAGE) {
      const params = { sessionKey: this.#key, limit, offset, maxChars: MAX_MESSAGE_CHARS };
      const page = await this.#link.call("chat.history", params);
      const messages = asArray(page.messages).map(asRecord);
      await this.#fetchOversized(messages);
      pages.unshift(messages);
      const next = asNumber(page.nextOffset) ?? 0;
      if (page.hasMore !== true || next <= offset) return byId(pages);
      const oldest = messages[0] && idOf(messages[0]);
      if (oldest && this.#messages.has(oldest)) {
        const known = [...this.#messages];
        const meeting = known.findIndex(([id]) => id === oldest);
        // The edge of the page may have cut its first message in two, so that one stays as it was known.
        return new Map([...known.slice(0, meeting + 1), ...[...byId(pages)].slice(1)]);
      }
      offset = next;
    }
  }

  /** History leaves out a message of over 128 KB, which has to be asked for alone. If that fails, its note stays. */
  async #fetchOversized(messages: Payload[]): Promise<void> {
    for (const messageId of messages.filter((message) => marksOf(message).reason === "oversized").map(idOf)) {
      if (this.#oversized.has(messageId)) continue;
      const params = { sessionKey: this.#key, messageId, maxChars: MAX_MESSAGE_CHARS };
      const answer = await this.#link.call("chat.message.get", params).catch(() => undefined);
      if (answer) this.#oversized.set(messageId, answer.message);
    }
  }

  /** Only OpenClaw 2026.7 has these. */
  async #fetchCheckpoints(): Promise<void> {
    const { methods } = await this.#link.connect();
    const isUnexplained = ([id, message]: [string, Payload]): boolean =>
      marksOf(message).kind === "compaction" && !this.#compactions.has(id);
    if (!methods.includes("sessions.compaction.list") || ![...this.#messages].some(isUnexplained)) return;
    const { checkpoints } = await this.#link.call("sessions.compaction.list", { key: this.#key });
    for (const checkpoint of asArray(checkpoints).map(asRecord)) {
      this.#compactions.set(String(asRecord(checkpoint.postCompaction).entryId), checkpoint);
    }
  }

  #render(): Lines {
    let parentId: string | null = null;
    const entries = Array.from(this.#messages, ([id, message]): StoredEntry => {
      const marks = marksOf(message);
      const time = asNumber(marks.recordTimestampMs) ?? asNumber(message.timestamp);
      const place = { id, parentId, timestamp: time && new Date(time).toJSON() };
      parentId = id;
      if (marks.kind === "reset") return { type: "reset", ...place };
      if (marks.kind !== "compaction")
        return { type: "message", ...place, message: this.#oversized.get(id) ?? message };
      const { summary, firstKeptEntryId, tokensBefore, tokensAfter } = this.#compactions.get(id) ?? marks;
      return { type: "compaction", ...place, summary, firstKeptEntryId, tokensBefore, tokensAfter };
    });
    const header = {
      type: "session",
      version: TRANSCRIPT_VERSION,
      id: this.#sessionId,
      timestamp: entries[0]?.timestamp,
    };
    const lines = [header, ...entries].map((entry) => JSON.stringify(entry));
    const size = lines.reduce((sum, line) => sum + line.length, 0);
    const last = entries.findLast(({ type }) => type !== "message");
    const problem = last?.type === "compaction" && last.summary === undefined ? NO_SUMMARY : undefined;
    this.#lines = { stamp: `${parentId}:${lines.length}:${size}`, lines, problem };
    return this.#lines;
  }
}

function marksOf(message: Payload): Payload {
  return asRecord(message.__openclaw);
}

function idOf(message: Payload): string {
  const { id, seq } = marksOf(message);
  return asString(id) ?? `message-${seq}-${message.timestamp}`;
}

/** 2026.9 sends one stored reply as several messages with one id. Pages overlap if a message arrives between them. */
function byId(pages: Payload[][]): Map<string, Payload> {
  const messages = new Map<string, Payload>();
  const seen = new Set<string>();
  for (const message of pages.flat()) {
    const id = idOf(message);
    const part = JSON.stringify([id, message.content]);
    if (seen.has(part)) continue;
    seen.add(part);
    const earlier = messages.get(id);
    messages.set(
      id,
      earlier ? { ...earlier, ...message, content: [earlier.content, message.content].flat() } : message,
    );
  }
  return messages;
}
