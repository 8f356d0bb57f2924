import type { FactKind } from "../../contract/compaction.ts";
import { sumOf } from "../../shared/units.ts";
import { isKeptOrRetired, listKept } from "../choices.ts";
import { rankIdentifiers } from "../identifiers.ts";
import { type LedgerItem, RANK } from "../item.ts";
import { renderItem } from "../render.ts";
import { estimateTokens, normaliseText } from "../wording.ts";
import { LedgerBudget } from "./budget.ts";
import type { Candidates } from "./candidates.ts";
import { listEarlierMessages, takeMessages, takePossibleRules } from "./messages.ts";
import { RuleSelection } from "./rules.ts";

/** Of the whole room, what the changed files have however many rules there are. */
const LEAST_FILE_SHARE = 0.1;
/** Of what is left at each step, when not everything fits. */
const SHARES = { files: 0.5, identifiers: 0.15 };
const MAX_IDENTIFIERS = 120;
/** Those that only a tool printed or was given are mostly noise. */
const MAX_TOOL_IDENTIFIERS = 16;

export interface Selection {
  items: LedgerItem[];
  /** The kinds of which some found no room. */
  incomplete: FactKind[];
}

/**
 * Fits a ledger into about `room` of `cost`. What the user kept never gives way. Then come rules, changed files,
 * sentences that may be rules, the newest messages and identifiers.
 */
export function selectLedger(candidates: Candidates, room: number, cost = estimateTokens): Selection {
  const { notes, choices, tail, kinds } = candidates;
  const budget = new LedgerBudget(room, (item) => cost(renderItem(item)));
  const rules = new RuleSelection(candidates, budget);
  const isWanted = ({ id, entryId = "" }: LedgerItem): boolean => !isKeptOrRetired(choices, id) && !tail.has(entryId);
  const files = kinds.includes("file") ? notes.files.items.filter(isWanted) : [];
  const values = kinds.includes("identifier") ? rankIdentifiers(notes).filter(isWanted) : [];

  const kept = listKept(choices).filter(({ id, kind }) => kind !== "rule" && !tail.has(id));
  budget.spend(kept);
  rules.takeKept();
  rules.take(rules.inForce, budget.left - Math.min(budget.totalCost(files), room * LEAST_FILE_SHARE));
  const ruleItems = rules.listItems(kept);

  const messages = kinds.includes("request") ? listEarlierMessages(candidates) : [];
  const textCost = sumOf(messages.map(({ text }) => cost(text)));
  // Of a message that an earlier ledger had no room for, only sentences are left, and those are chosen one by one.
  const areWhole = messages.every(({ text, statements }) => text !== "" || statements.length === 0);
  const allFit = areWhole && textCost + budget.totalCost(files) <= budget.left;
  const fileItems = budget.takeWhatFits(
    files.toReversed(),
    Math.max(budget.left * SHARES.files, budget.left - textCost),
  );
  const spoken = values.filter(({ rank = RANK.typed }) => rank <= RANK.said);
  const reserved = allFit ? 0 : Math.min(budget.left * SHARES.identifiers, budget.totalCost(spoken));
  budget.left -= reserved;
  const earlier = kinds.includes("request")
    ? takeMessages(messages, rules, budget, allFit)
    : { items: takePossibleRules(rules, budget), isIncomplete: false };
  budget.left += reserved;

  const chosen = [...ruleItems, ...kept.filter(({ author, kind }) => author || kind !== "pin"), ...earlier.items];
  const said = normaliseText([...chosen, ...fileItems].map(({ text }) => text).join("\n") + rules.withdrawnText());
  const isUnsaid = ({ text }: LedgerItem): boolean => !said.includes(text.toLowerCase());
  const ofTools = values.slice(spoken.length).filter(isUnsaid).slice(0, MAX_TOOL_IDENTIFIERS);
  const unsaid = [...spoken.filter(isUnsaid), ...ofTools].slice(0, MAX_IDENTIFIERS);
  const lacks = {
    rule: rules.inForce.some((rule) => !rules.isPresent(rule)),
    request: kinds.includes("request") && (earlier.isIncomplete || notes.leftOut > 0),
    file: fileItems.length < files.length,
  };
  return {
    items: [...chosen, ...fileItems.reverse(), ...budget.takeWhatFits(unsaid)],
    incomplete: (["rule", "request", "file"] as const).filter((kind) => lacks[kind]),
  };
}
