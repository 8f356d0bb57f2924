import { type Choices, listKept } from "../../ledger/choices.ts";
import type { LedgerItem } from "../../ledger/item.ts";
import { buildLedger } from "../../ledger/ledger.ts";
import { Notes } from "../../ledger/notes.ts";
import { NO_PROGRESS, type Progress } from "../../ledger/progress.ts";
import { renderItem, renderRetirement } from "../../ledger/render.ts";
import { isInForce } from "../../ledger/rule-list.ts";
import { normalised } from "../../ledger/wording.ts";
import type { Delivery } from "./guard.ts";
import { wrapText } from "./marks.ts";

/** Of the host's limit. */
const SHARES = { retired: 0.2, request: 0.15, kept: 0.8 };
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
}

/**
 * What an agent's model is given: what the user kept, the rules in force, the open request and the changed files, in
 * that order of priority. The same request always gives the same text, and with nothing to say it is empty.
 */
export async function composeText(request: TextRequest): Promise<Delivery> {
  const { choices, limit, retired = [], withRequest = true } = request;
  const progress = withRequest ? findOpenWork(request.notes) : NO_PROGRESS;
  const notes = new Notes({ ...request.notes.toJSON(), identifiers: [], progress });
  const ended = takeNewest(retired, limit * SHARES.retired);
  const stateBudget = progress === NO_PROGRESS ? 0 : Math.floor(limit * SHARES.request);
  const budget = limit - wrapText([LEAD, "ledger", "state", renderRetirement(ended)]).length - stateBudget;
  const kept = listKept(choices).sort((a, b) => Number(a.kind === "rule") - Number(b.kind === "rule"));
  // A ledger never leaves out what is kept, but a host would cut it off, so here the oldest gives way.
  for (let room = budget; ; room = Math.floor(room * SHARES.kept)) {
    const fitting = new Set(takeNewest(kept, room).map(({ id }) => id));
    const standing = new Map([...choices].filter(([id, { action }]) => action !== "keep" || fitting.has(id)));
    const ledger = await buildLedger(
      { notes, choices: standing, kinds: ["file"], tail: new Set(), budget, stateBudget },
      (text) => text.length,
    );
    const rules = ledger.items.filter(({ kind }) => kind === "rule" || kind === "pin");
    // The same words may have been said again since.
    const gone = ended.filter((item) => !rules.some(({ text }) => normalised(text) === normalised(item.text)));
    const parts = [gone.length > 0 ? renderRetirement(gone) : "", ledger.text, ledger.state].filter(Boolean);
    const text = parts.length > 0 ? wrapText([LEAD, ...parts]) : "";
    if (text.length > limit && fitting.size > 0) continue;
    if (text.length > limit) throw new Error(`There is no room for a ledger in ${limit} characters.`);
    const given = new Set(rules.map(({ id }) => id));
    const wanted = new Set([...kept, ...ledger.rules.filter(isInForce)].map(({ id }) => id));
    const leftOut = [...wanted].filter((id) => !given.has(id) && !given.has(id.replace(/:\d+$/, ""))).length;
    return { text, rules: rules.map(({ id, text }) => ({ id, text })), leftOut };
  }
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
