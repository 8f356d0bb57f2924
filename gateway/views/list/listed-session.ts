import type { SessionGroup, SessionSummary } from "../../contract/sessions.ts";
import { isPinned, readFlags, timeIn } from "../../home/store/row.ts";
import { type ParsedKey, parseKey } from "../../sessions/keys.ts";
import type { Session, SessionTraits } from "../../sessions/sources.ts";
import { chooseGroup } from "../../shared/pin-and-archive.ts";

/** A session in the list. Only what sorts it is worked out at once, since a command shows few of many. */
export class ListedSession {
  readonly session: Session;
  readonly pinnedAt: number;
  readonly updatedAt: number;
  readonly traits: SessionTraits | undefined;
  title?: string;
  /** What a filter is matched against, folded. */
  searchText?: string;
  summary?: SessionSummary;
  readonly #mainKey: string;
  #parsed?: ParsedKey;
  #group?: SessionGroup;

  constructor(session: Session, mainKey: string) {
    const { row } = session;
    this.session = session;
    this.traits = session.agent.describe?.(row);
    this.title = this.traits?.title;
    this.pinnedAt = isPinned(row) ? timeIn(row.pinnedAt) || 1 : 0;
    this.updatedAt = timeIn(row.updatedAt) ?? 0;
    this.#mainKey = mainKey;
  }

  get parsed(): ParsedKey {
    const { traits, session } = this;
    this.#parsed ??= traits ? { rest: session.key, kind: traits.kind } : parseKey(session.key, this.#mainKey);
    return this.#parsed;
  }

  get group(): SessionGroup {
    this.#group ??= chooseGroup(readFlags(this.session.row), this.parsed.kind);
    return this.#group;
  }
}
