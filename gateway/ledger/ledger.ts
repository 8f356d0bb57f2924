import type { FactKind } from "../contract/compaction.ts";
import { sumOf } from "../shared/units.ts";
import { type Choices, isRetired } from "./choices.ts";
import type { LedgerItem } from "./item.ts";
import { typedMessageToItem } from "./losses.ts";
import type { Notes, TypedMessage } from "./notes.ts";
import { renderLedger } from "./render.ts";
import { type ListedRule, listRules } from "./rule-list.ts";
import type { Candidates } from "./select/candidates.ts";
import { selectLedger } from "./select/select.ts";
import { listStateLines, renderState } from "./state.ts";
import { cutSentences } from "./wording.ts";

/** Of the ledger's room, what a long last request may take even when others want it. */
const REQUEST_SHARE = 0.25;
const FULL = 0.98;
const MAX_TRIES = 8;

export interface LedgerRequest extends Pick<Candidates, "kinds" | "tail"> {
  /** Of the whole conversation, with the tail. */
  notes: Notes;
  choices: Choices;
  /** As `listRules` gives them, if they are at hand. */
  rules?: ListedRule[];
  /** The size of the ledger, and of the part that says where things stand. */
  budget: number;
  stateBudget: number;
}

export interface Ledger {
  /** With the requests that `state` quotes, marked as open. */
  items: LedgerItem[];
  incomplete: FactKind[];
  rules: ListedRule[];
  text: string;
  /** Where things stand. */
  state: string;
  /** Of both texts, and of the second. */
  size: number;
  stateSize: number;
}

/** Writes a ledger to a budget, in whatever `measure` counts: a model's tokens, or a host's characters. */
export async function buildLedger(
  request: LedgerRequest,
  measure: (text: string) => Promise<number> | number,
): Promise<Ledger> {
  const { notes, choices, tail, budget, stateBudget, rules = listRules(notes, choices) } = request;
  const quotableText = ({ id, text }: TypedMessage): string =>
    isRetired(choices, id)
      ? ""
      : cutSentences(
          text,
          rules.filter((rule) => rule.retired && rule.id.startsWith(`${id}:`)),
        );
  const lines = listStateLines(notes, (entryId) => tail.has(entryId), quotableText);
  const requests = lines.flatMap((line) => line.request ?? []);
  const candidates = { ...request, rules, requests: new Set(requests.map(({ id }) => id)) };
  const fitLedger = (size: number): Promise<Fitted<Pick<Ledger, "items" | "incomplete" | "text">>> =>
    fitTo(size, size, measure, (room) => {
      const selection = selectLedger(candidates, room);
      return { ...selection, text: renderLedger(selection.items, selection.incomplete) };
    });

  let ledger = await fitLedger(budget);
  const asked = lines.filter((line) => line.request);
  const shortfall = (await measure(renderState(asked, Number.POSITIVE_INFINITY, tail.size > 0))) - stateBudget / 2;
  const borrowed = Math.max(0, Math.min(shortfall, Math.max(budget * REQUEST_SHARE, budget - ledger.size)));
  if (ledger.size > budget - borrowed) ledger = await fitLedger(budget - borrowed);
  const allChars = sumOf(lines.map(({ label, text }) => label.length + text.length + 20)) + 100;
  const state = await fitTo(stateBudget + borrowed, allChars, measure, (chars) => ({
    text: renderState(lines, chars, tail.size > 0),
  }));
  const quoted = requests.map((message) => ({
    ...typedMessageToItem(message),
    notes: undefined,
    open: true,
    partial: !state.text.includes(message.text) || undefined,
  }));
  return {
    ...ledger,
    items: [...ledger.items, ...quoted],
    rules,
    state: state.text,
    size: ledger.size + state.size,
    stateSize: state.size,
  };
}

type Fitted<Written> = Written & { size: number };

/**
 * Finds the largest text that stays within `budget`, from a `write` that only estimates sizes, in any unit.
 * What never gives way can make even the smallest too large; that one is then returned.
 */
async function fitTo<Written extends { text: string }>(
  budget: number,
  firstRoom: number,
  measure: (text: string) => Promise<number> | number,
  write: (room: number) => Written,
): Promise<Fitted<Written>> {
  let best: Fitted<Written> | undefined;
  let [room, tooMuch] = [firstRoom, Number.POSITIVE_INFINITY];
  for (let tries = 0; ; tries++) {
    const written = write(room);
    if (best && written.text === best.text) return best;
    const size = written.text ? await measure(written.text) : 0;
    if (size <= budget && size >= (best?.size ?? 0)) best = { ...written, size };
    else if (size > budget) tooMuch = room;
    if (best && (best.size >= budget * FULL || tries >= MAX_TRIES)) return best;
    if (size > budget && room <= 0) return { ...written, size };
    const scaled = (room * budget * (size > budget ? 0.99 - 0.02 * tries : 0.995)) / Math.max(size, budget / 8);
    room = Math.floor(tries >= 2 * MAX_TRIES ? 0 : Math.min(scaled, (room + tooMuch) / 2));
  }
}
