import { open, readFile } from "node:fs/promises";
import { dirname } from "node:path";
import { budgetFor } from "../config/budget.ts";
import { RULE_SCOPES } from "../contract/constants.ts";
import { GatewayError } from "../contract/errors.ts";
import type { RuleScope } from "../contract/rules.ts";
import { CARRIED } from "../conversation/marks.ts";
import type { Core } from "../core.ts";
import { makeFolder } from "../files/durable.ts";
import { ignoreMissing } from "../files/errors.ts";
import { estimatedUsage, isArchived, timeIn } from "../home/store/row.ts";
import { type Choice, type Choices, resolveChoices } from "../ledger/choices.ts";
import type { LedgerItem } from "../ledger/item.ts";
import type { Notes } from "../ledger/notes.ts";
import { planReminders, REMINDER, RETIREMENT } from "../ledger/reminders.ts";
import { renderItem, renderReminder, renderRetirement } from "../ledger/render.ts";
import { listRules } from "../ledger/rule-list.ts";
import {
  combineScopes,
  encodeChoices,
  locateScopeFile,
  nameHomeScopes,
  nameProgramScopes,
  readHandedRules,
  resolveScope,
  type ScopedChoices,
  type ScopeNames,
} from "../ledger/rule-store.ts";
import { selectLedger } from "../ledger/select/select.ts";
import { storeLedger } from "../ledger/stored.ts";
import { SessionQueues } from "../sessions/queues.ts";
import type { Session } from "../sessions/sources.ts";
import { ASSUMED_WINDOW, resolveWindow } from "../sessions/window.ts";
import { formatNumber } from "../shared/format-number.ts";
import { customEntry, type NewEntry } from "../sources/session-format/stored-entry.ts";
import { keepLastingRules, locateCarried, readCarried } from "./carry.ts";
import { type HistoryRequest, readHistory } from "./history.ts";
import {
  createPosition,
  type HistoryPosition,
  readLineageChoices,
  readRecentChoices,
  traceLineage,
} from "./lineage.ts";
import { markChoice, readMarks } from "./marks.ts";

/** What is kept stays in every later context, so something huge would crowd out the conversation for good. */
const MAX_KEPT_CHARS = 100_000;
/** Of the window that the system prompt and tools leave. */
const MAX_KEPT_SHARE = 0.5;
/** Fits any window, so nothing need be counted. */
const SMALL_CHARS = 1000;

export type RuleServiceParts = Pick<
  Core,
  | "home"
  | "folders"
  | "now"
  | "closing"
  | "config"
  | "events"
  | "sessions"
  | "meter"
  | "contexts"
  | "additions"
  | "models"
  | "writer"
  | "ownership"
>;

/** What a session holds, and what the user has chosen about it. */
export interface NotesAndChoices {
  notes: Notes;
  choices: Choices;
}

/** Records what the user keeps and retires, and sees to it that each session's context shows it. */
export class RuleService {
  /** What protection has put into the contexts of other programs. */
  readonly additions: RuleServiceParts["additions"];
  readonly #parts: RuleServiceParts;
  /** A double click must find the first click's work done. */
  readonly #queues = new SessionQueues();

  constructor(parts: RuleServiceParts) {
    this.#parts = parts;
    this.additions = parts.additions;
  }

  /** Whether we write this session's transcript, and so can put things into its context. */
  delivers(session: Session): boolean {
    return session.agent.capabilities.writable && !this.#parts.ownership.obstacle();
  }

  nameScopes({ key, agentId, row, agent }: Session): ScopeNames {
    if (!agent.capabilities.ofHome)
      return nameProgramScopes(agent.source.id, row.sessionId, agent.describe?.(row).project);
    return nameHomeScopes(this.#parts.home, agentId, key);
  }

  async read(
    session: Session,
    request: Partial<HistoryRequest> = {},
    at?: Partial<HistoryPosition>,
  ): Promise<NotesAndChoices> {
    const { notes, choices } = await readHistory(this.#place(session, at), { signal: this.#parts.closing, ...request });
    const own = [...readHandedRules(this.#parts.folders.config, notes), ...choices];
    return { notes, choices: combineScopes(await this.#readScopes(session, own)) };
  }

  async readChoices(session: Session): Promise<Choices> {
    return combineScopes(await this.#readScopes(session, await this.readOwnChoices(session)));
  }

  /** Records choices, each for exactly its scope, and tells the model of them and of what else is `wanted`. */
  choose(key: string, made: readonly Choice[], wanted: readonly LedgerItem[] = []): Promise<void> {
    return this.#queues.run(key, async () => {
      const { sessions, events, now } = this.#parts;
      const session = await sessions.get(key);
      await this.#requireRoom(
        session,
        made.flatMap(({ action, item }) => (action === "keep" && item) || []),
      );
      const scoped = await this.#readScopes(session, await this.readOwnChoices(session));
      for (const scope of RULE_SCOPES) {
        const changes = made.flatMap((choice) => changeScope(scope, scoped[scope]?.get(choice.id), choice));
        await this.#record(
          session,
          scope,
          changes.map((choice) => ({ ...choice, time: now() })),
        );
      }
      await this.#remind(key, wanted);
      events.emit({ type: "rules.changed" });
    });
  }

  /** Before a turn, and after anything that changes a context: puts back what is kept, and takes back what is retired. */
  remind(key: string): Promise<void> {
    return this.#queues.run(key, () => this.#remind(key));
  }

  /** Does something that moves a conversation to another place or session, and takes the user's choices along. */
  async across<Moved>(from: Session, move: () => Promise<Moved>, target?: (moved: Moved) => string): Promise<Moved> {
    const before = resolveChoices(await this.readOwnChoices(from));
    const moved = await move();
    const session = await this.#parts.sessions.get(target?.(moved) ?? from.key);
    const after = resolveChoices(before.size > 0 ? await readMarks(this.#parts.sessions.transcriptOf(session)) : []);
    const changes = [...before.values()].filter(({ id, action }) => after.get(id)?.action !== action);
    await this.#record(session, "session", changes);
    await this.remind(session.key);
    return moved;
  }

  /** The entries that start the transcript after a daily or idle reset: the rules in force, and what the user keeps. */
  async carryOver(session: Session): Promise<NewEntry[]> {
    const { notes, choices } = await this.read(session);
    const carried = { notes: keepLastingRules(notes, choices), choices, tail: new Set<string>() };
    const rules = listRules(carried.notes, choices);
    const { ledger: budget } = budgetFor(
      this.#parts.config.get().agents.defaults.compaction,
      await this.#window(session),
    );
    const { items } = selectLedger({ ...carried, rules, requests: new Set(), kinds: [] }, budget);
    if (items.length === 0 && carried.notes.messages.size === 0) return [];
    const state = storeLedger({ ...carried, rules, items, budget });
    return [customEntry(CARRIED, { state }), ...tell(REMINDER, items, renderReminder)];
  }

  async #remind(key: string, wanted: readonly LedgerItem[] = []): Promise<void> {
    const { sessions, meter, writer } = this.#parts;
    const { session, transcript } = await sessions.open({ key });
    if (!this.delivers(session) || isArchived(session.row)) return;
    const choices = combineScopes(await this.#readScopes(session, await readRecentChoices(transcript)));
    if (choices.size + wanted.length === 0) return;
    const sent = (await meter.measure(transcript)).messages.filter(({ omitted }) => !omitted);
    const { retired, missing } = planReminders(choices, sent, wanted);
    const entries = [...tell(RETIREMENT, retired, renderRetirement), ...tell(REMINDER, missing, renderReminder)];
    if (entries.length === 0) return;
    await writer.append(key, entries);
    await refreshRowTokens(this.#parts, key);
  }

  /** Those in the session's transcripts, oldest first. */
  async readOwnChoices(session: Session): Promise<Choice[]> {
    if (!session.agent.capabilities.ofHome) return [];
    return readLineageChoices(await traceLineage(this.#place(session), () => true));
  }

  #place(session: Session, at?: Partial<HistoryPosition>): HistoryPosition {
    const { sessions, folders } = this.#parts;
    const carried = readCarried(locateCarried(folders.config, this.nameScopes(session).session ?? ""));
    return createPosition(sessions, session, { carried, ...at });
  }

  /** A session's own choices are in its transcript, but for those made while another program wrote that. */
  async #readScopes(session: Session, inTranscript: readonly Choice[]): Promise<ScopedChoices> {
    const scopes = Object.entries(this.nameScopes(session)) as [RuleScope, string][];
    const since = session.agent.capabilities.ofHome ? timeIn(session.row.sessionStartedAt) : undefined;
    const own = { inTranscript, since };
    const read = scopes.map(async ([scope, name]) => {
      const text = await readFile(locateScopeFile(this.#parts.folders.config, scope, name), "utf8").catch(
        ignoreMissing,
      );
      return [scope, resolveScope(scope, text ?? "", own)];
    });
    return Object.fromEntries(await Promise.all(read));
  }

  async #record(session: Session, scope: RuleScope, choices: readonly Choice[]): Promise<void> {
    if (choices.length === 0) return;
    const { writer, folders } = this.#parts;
    if (scope === "session" && this.delivers(session)) {
      await writer.append(session.key, choices.map(markChoice));
      return;
    }
    const name = this.nameScopes(session)[scope];
    if (name === undefined) throw new GatewayError("invalid", `This session has no ${scope} to keep a rule for.`);
    const path = locateScopeFile(folders.config, scope, name);
    await makeFolder(dirname(path));
    const file = await open(path, "a", 0o600);
    try {
      await file.appendFile(encodeChoices(choices));
      await file.sync();
    } finally {
      await file.close();
    }
  }

  async #window(session: Session): Promise<number> {
    const { model } = await this.#parts.meter.measure(this.#parts.sessions.transcriptOf(session));
    return (await resolveWindow(this.#parts, session, model)).window ?? ASSUMED_WINDOW;
  }

  async #requireRoom(session: Session, items: readonly LedgerItem[]): Promise<void> {
    const long = items.find(({ text }) => text.length > MAX_KEPT_CHARS);
    if (long) {
      const [length, most] = [long.text.length, MAX_KEPT_CHARS].map(formatNumber);
      throw new GatewayError("too-large", `This message has ${length} characters; one of up to ${most} can be kept.`);
    }
    const text = items.map(renderItem).join("\n");
    if (text.length <= SMALL_CHARS) return;
    const { sessions, meter } = this.#parts;
    const { calibration, fixedTokens } = await meter.measure(sessions.transcriptOf(session));
    const [window, tokens] = await Promise.all([this.#window(session), meter.estimateText(text, calibration)]);
    if (tokens <= (window - fixedTokens) * MAX_KEPT_SHARE) return;
    throw new GatewayError(
      "too-large",
      `At about ${formatNumber(tokens)} tokens, this is too large to keep: it would leave little room in a window of ${formatNumber(window)}. Keep the part that matters as a rule.`,
    );
  }
}

/** What one scope must record so that a choice holds, given what stands there now. */
function changeScope(scope: RuleScope, standing: Choice | undefined, made: Choice): Choice[] {
  const isKept = standing?.action === "keep";
  const release: Choice[] = isKept ? [{ id: made.id, action: "release" }] : [];
  const isMeant = scope === (made.scope ?? "session");
  switch (made.action) {
    case "keep":
      if (!isMeant) return release;
      return isKept ? [] : [made];
    case "release":
      return release;
    case "retire":
      if (!isMeant) return isKept ? [made] : [];
      return standing?.action === "retire" ? [] : [...release, made];
    case "revive":
      return isMeant && standing?.action === "retire" ? [made] : [];
  }
}

function tell(customType: string, items: LedgerItem[], render: (items: LedgerItem[]) => string): NewEntry[] {
  return items.length > 0 ? [{ type: "custom_message", customType, content: render(items), display: true }] : [];
}

/** Brings the list's figure in line with a context that changed without a model call. Returns it. */
export async function refreshRowTokens(
  { sessions, contexts, writer }: Pick<Core, "sessions" | "contexts" | "writer">,
  key: string,
  fields: Record<string, unknown> = {},
): Promise<number> {
  const { session, transcript } = await sessions.open({ key });
  const { tokens } = await contexts.view(session, transcript);
  await writer.update(key, () => ({ ...estimatedUsage(tokens), ...fields }));
  return tokens;
}
