import type { FactKind } from "../../contract/compaction.ts";
import { sumOf } from "../../shared/units.ts";
import { isSettled, listKept } from "../choices.ts";
import { rankIdentifiers } from "../identifiers.ts";
import { type LedgerItem, RANK } from "../item.ts";
import { renderItem } from "../render.ts";
import { estimateTokens, normalised } from "../wording.ts";
import { Allowance, type Candidates } from "./candidates.ts";
import { listEarlierMessages, takeMessages, takePossibleRules } from "./messages.ts";
import { RuleChooser } from "./rules.ts";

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
  const purse = new Allowance(room, (item) => cost(renderItem(item)));
  const rules = new RuleChooser(candidates, purse);
  const isWanted = ({ id, entryId = "" }: LedgerItem): boolean => !isSettled(choices, id) && !tail.has(entryId);
  const files = kinds.includes("file") ? notes.files.items.filter(isWanted) : [];
  const values = kinds.includes("identifier") ? rankIdentifiers(notes).filter(isWanted) : [];

  const kept = listKept(choices).filter(({ id, kind }) => kind !== "rule" && !tail.has(id));
  purse.pay(kept);
  rules.takeKept();
  rules.take(rules.inForce, purse.left - Math.min(purse.price(files), room * LEAST_FILE_SHARE));
  const ruleItems = rules.listItems(kept);

  const messages = kinds.includes("request") ? listEarlierMessages(candidates) : [];
  const textCost = sumOf(messages.map(({ text }) => cost(text)));
  // Of a message that an earlier ledger had no room for, only sentences are left, and those are chosen one by one.
  const areWhole = messages.every(({ text, statements }) => text !== "" || statements.length === 0);
  const allFit = areWhole && textCost + purse.price(files) <= purse.left;
  const fileItems = purse.takeWhatFits(files.toReversed(), Math.max(purse.left * SHARES.files, purse.left - textCost));
  const spoken = values.filter(({ rank = RANK.typed }) => rank <= RANK.said);
  const held = allFit ? 0 : Math.min(purse.left * SHARES.identifiers, purse.price(spoken));
  purse.left -= held;
  const earlier = kinds.includes("request")
    ? takeMessages(messages, rules, purse, allFit)
    : { items: takePossibleRules(rules, purse), lacksSome: false };
  purse.left += held;

  const chosen = [...ruleItems, ...kept.filter(({ author, kind }) => author || kind !== "pin"), ...earlier.items];
  const said = normalised([...chosen, ...fileItems].map(({ text }) => text).join("\n") + rules.withdrawnText());
  const isUnsaid = ({ text }: LedgerItem): boolean => !said.includes(text.toLowerCase());
  const ofTools = values.slice(spoken.length).filter(isUnsaid).slice(0, MAX_TOOL_IDENTIFIERS);
  const unsaid = [...spoken.filter(isUnsaid), ...ofTools].slice(0, MAX_IDENTIFIERS);
  const lacks = {
    rule: rules.inForce.some((rule) => !rules.isPresent(rule)),
    request: kinds.includes("request") && (earlier.lacksSome || notes.leftOut > 0),
    file: fileItems.length < files.length,
  };
  return {
    items: [...chosen, ...fileItems.reverse(), ...purse.takeWhatFits(unsaid)],
    incomplete: (["rule", "request", "file"] as const).filter((kind) => lacks[kind]),
  };
}
