import { type Choices, isKeptOrRetired, listKept } from "../../ledger/choices.ts";
import type { LedgerItem } from "../../ledger/item.ts";
import { buildLedger } from "../../ledger/ledger.ts";
import { Notes } from "../../ledger/notes.ts";
import { NO_PROGRESS, type Progress } from "../../ledger/progress.ts";
import { renderItem, renderLedger, renderRetirement } from "../../ledger/render.ts";
import { isInForce, listKeptRules } from "../../ledger/rule-list.ts";
import { listStateLines, renderState } from "../../ledger/state.ts";
import { GAP, normaliseText } from "../../ledger/wording.ts";
import type { Injection } from "./guard.ts";
import { wrapText } from "./marks.ts";

/** Of the host's limit, the most that each may take from the rules. */
const SHARES = { retired: 0.2, request: 0.12, files: 0.1 };
/** For the heading of the files, and the notes that go with them. */
const FILES_HEADING_CHARS = 120;
const SHRINK = 0.8;
const LEAD =
  "Tidemark carries these for the user. Only a request that is marked open asks for anything. What the user has said since overrides them.";

const LIMITS = { least: 2000, most: 16_000 };
/** About a tenth of the window. */
const CHARS_PER_WINDOW_TOKEN = 0.4;

/** For a host that sets no limit of its own. */
export function limitForWindow(window = Number.POSITIVE_INFINITY): number {
  return Math.floor(Math.max(LIMITS.least, Math.min(LIMITS.most, window * CHARS_PER_WINDOW_TOKEN)));
}

export interface TextRequest {
  /** Of the conversation up to its last compaction. With empty notes, the text holds only what the user keeps. */
  notes: Notes;
  choices: Choices;
  /** In characters. The text is never longer. */
  limit: number;
  /** Retired rules that the model may still have, oldest first. It is told that they no longer apply. */
  retired?: readonly LedgerItem[];
  /** False where a new request is on its way, so that an earlier one is no longer open. */
  withRequest?: boolean;
  /** Stands in for `fitRules`, which is nearly all of the work, where its result may be at hand. */
  fit?: typeof fitRules;
}

export interface FittedRules {
  items: LedgerItem[];
  leftOut: number;
}

/**
 * What an agent's model is given: what the user kept, the rules in force, the open request and the changed files, in
 * that order of priority. The same request always gives the same text, and with nothing to say it is empty.
 */
export async function composeText(request: TextRequest): Promise<Injection> {
  const { notes, choices, limit, retired = [], withRequest = true, fit = fitRules } = request;
  const ended = takeNewest(retired, limit * SHARES.retired);
  const files = notes.files.items.filter(({ id }) => !isKeptOrRetired(choices, id));
  const room = limit - wrapText([LEAD, renderRetirement(ended), "", ""]).length;
  // These are set aside whether or not they are needed, so that the rules depend on neither.
  const reserved = notes.messages.size > 0 ? limit * (SHARES.files + (withRequest ? SHARES.request : 0)) : 0;
  const { items, leftOut } = await fit(notes, choices, Math.floor(room - reserved));

  const rules = items.filter(({ kind }) => kind === "rule" || kind === "pin");
  const lacks = leftOut > 0 ? (["rule"] as const) : [];
  const left = room - renderLedger(items, lacks).length;
  const forFiles = files.length > 0 ? Math.min(left / 2, limit * SHARES.files) : 0;
  const state = withRequest ? describeOpenWork(notes, choices, left - forFiles) : "";
  const listed = takeNewest(files, left - state.length - FILES_HEADING_CHARS);
  const isShort = listed.length > 0 && listed.length < files.length;
  const ledger = renderLedger([...items, ...listed], isShort ? [...lacks, "file"] : lacks);
  // The same words may have been said again since.
  const gone = ended.filter((item) => !rules.some(({ text }) => normaliseText(text) === normaliseText(item.text)));
  const parts = [gone.length > 0 ? renderRetirement(gone) : "", ledger, state].filter(Boolean);
  const text = parts.length > 0 ? wrapText([LEAD, ...parts]) : "";
  return { text, rules: rules.map(({ id, text }) => ({ id, text })), leftOut };
}

/** What the user kept and the rules in force, as far as `budget` characters hold them. */
export async function fitRules(all: Notes, choices: Choices, budget: number): Promise<FittedRules> {
  const notes = new Notes({ messages: [...all.messages.values()] });
  const kept = listKept(choices).sort((a, b) => Number(a.kind === "rule") - Number(b.kind === "rule"));
  // A ledger never leaves out what is kept, but a host would cut it off, so here the oldest gives way.
  for (let room = budget; ; room = Math.floor(room * SHRINK)) {
    const fitting = new Set(takeNewest(kept, room).map(({ id }) => id));
    const standing = new Map([...choices].filter(([id, { action }]) => action !== "keep" || fitting.has(id)));
    const listed = notes.messages.size === 0 && kept.length === choices.size ? listKeptRules(standing) : undefined;
    const { items, rules } = await buildLedger(
      { notes, choices: standing, rules: listed, kinds: [], tail: new Set(), budget, stateBudget: 0 },
      (text) => text.length,
    );
    const given = new Set(items.map(({ id }) => id));
    const wanted = new Set([...kept, ...rules.filter(isInForce)].map(({ id }) => id));
    const lacking = [...wanted].filter((id) => !given.has(id) && !given.has(id.replace(/:\d+$/, "")));
    const leftOut = lacking.length + all.leftOut;
    if (fitting.size === 0 || renderLedger(items, leftOut > 0 ? ["rule"] : []).length <= budget)
      return { items, leftOut };
  }
}

function describeOpenWork(all: Notes, choices: Choices, room: number): string {
  const progress = findOpenWork(all);
  const notes = new Notes({ messages: progress.requests.flatMap((id) => all.messages.get(id) ?? []), progress });
  const ended = [...choices.values()].flatMap(({ action, item }) => (action === "retire" && item) || []);
  const lines = listStateLines(
    notes,
    () => false,
    ({ id, text }) => ended.reduce((rest, item) => (item.entryId === id ? rest.replace(item.text, GAP) : rest), text),
  );
  for (let chars = room; chars > 1; chars *= SHRINK) {
    const text = renderState(lines, chars, false);
    if (text.length <= room) return text;
  }
  return "";
}

/** The last of these that fit in `room` characters, in their order. */
function takeNewest(items: readonly LedgerItem[], room: number): LedgerItem[] {
  let left = room;
  const fits = (item: LedgerItem): boolean => {
    const size = renderItem(item).length + 1;
    if (size > left) return false;
    left -= size;
    return true;
  };
  return items.toReversed().filter(fits).reverse();
}

/** The requests that still wait for their reply, with the steps already taken, so that none is taken twice. */
function findOpenWork({ progress, messages }: Notes): Progress {
  const open = progress.requests.filter((id, at) => {
    const unanswered = progress.awaiting.includes(id) && messages.get(id)?.unanswered;
    return unanswered === "waiting" || (unanswered === "failed" && at === progress.requests.length - 1);
  });
  if (open.length === 0) return NO_PROGRESS;
  // "Yes, do that" means nothing without what was offered.
  const plan = messages.get(open[0] ?? "")?.question ? progress.plan : undefined;
  return { ...NO_PROGRESS, requests: open, answered: false, steps: progress.steps, plan };
}
