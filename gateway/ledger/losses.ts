import type { Fact, FactKind, LossReport, LostFact } from "../contract/compaction.ts";
import { MASK } from "../secrets.ts";
import { maskedEnds, previewOf } from "../text.ts";
import { type Choices, isKept, isRetired, listKept } from "./choices.ts";
import { rankIdentifiers } from "./identifiers.ts";
import { BYSTANDER, type LedgerItem, remainderId, toFact } from "./item.ts";
import type { Notes, TypedMessage } from "./notes.ts";
import { isInForce, type ListedRule } from "./rule-list.ts";
import { isRule } from "./rules/resolve-rules.ts";
import { splitSentences } from "./rules/sentences.ts";
import { TextFinder } from "./text-finder.ts";
import { cutSentences, listTerms, measureSimilarity, normaliseText } from "./wording.ts";

const MAX_ITEMS = 500;
const ITEM_CHARS = 4000;
const REWORDED_SIMILARITY = 0.5;
/** A shorter message, such as "yes", is found in any text. */
export const MIN_FOUND_CHARS = 10;
const LOSS_KINDS: FactKind[] = ["rule", "pin", "file", "attachment", "secret", "request", "identifier"];

/** What a model is given. */
export interface ModelInput {
  /** The text of its messages, summaries too, with keys masked. */
  texts: readonly string[];
  /** What a summariser wrote, where a rule may stand in other words. */
  narrative: string;
  /** The entries that it has as they are. */
  entryIds: ReadonlySet<string>;
  ledger: readonly LedgerItem[];
}

/** All that a context could be found to lack, in the order of `LOSS_KINDS`. What the user retired is no loss. */
export function listFacts(notes: Notes, rules: readonly ListedRule[], choices: Choices): LedgerItem[] {
  const inForce = rules.filter(
    (rule) => isInForce(rule) && rule.item.kind === "rule" && (rule.item.kept || !rule.overtaken),
  );
  const accounted = new Map<string, ListedRule[]>();
  for (const rule of rules.filter((each) => each.retired || isRule(each))) {
    const entryId = rule.id.replace(/:\d+$/, "");
    accounted.set(entryId, [...(accounted.get(entryId) ?? []), rule]);
  }
  const messages = [...notes.messages.values()];
  const hasRemainder = ({ id, text }: TypedMessage): boolean => cutSentences(text, accounted.get(id) ?? []) !== "";
  const isNotRetired = ({ id }: { id: string }): boolean =>
    !isRetired(choices, id) && !isRetired(choices, remainderId(id));
  const kept = listKept(choices).filter(({ kind }) => kind === "pin");
  return [
    ...inForce.map(({ item }) => item),
    ...kept,
    ...notes.files.items.filter(({ notes: gone }) => !gone),
    ...messages.flatMap(listAttachments),
    ...messages.flatMap(listMaskedKeys),
    ...messages.filter((message) => hasRemainder(message) && !isKept(choices, message.id)).map(typedMessageToItem),
    ...rankIdentifiers(notes),
  ].filter(isNotRetired);
}

export function typedMessageToItem({
  id,
  text,
  transcriptId,
  time,
  sender,
  bystander,
  question,
}: TypedMessage): LedgerItem {
  const [author, notes] = [bystander ? BYSTANDER : undefined, question ? [`in reply to "${question}"`] : undefined];
  return { id, kind: "request", text, entryId: id, transcriptId, time, sender, author, notes };
}

function listAttachments({ id, transcriptId, attachments = [] }: TypedMessage): LedgerItem[] {
  return attachments.map((text, at) => ({
    id: `${id}:attachment:${at}`,
    kind: "attachment",
    text,
    entryId: id,
    transcriptId,
  }));
}

function listMaskedKeys({ id, transcriptId, text, maskedKeys = 0 }: TypedMessage): LedgerItem[] {
  const leads = maskedKeys > 0 ? text.split(MASK).slice(0, -1) : [];
  return leads.slice(0, maskedKeys).map((lead, at) => {
    const shown = previewOf(`${lead.slice(-80).replace(/^.*\n/s, "")}${MASK}`);
    return { id: `${id}:secret:${at}`, kind: "secret", text: shown, entryId: id, transcriptId };
  });
}

/** Facts, indexed once, so that checking a context costs only its own length. */
export class LossCheck {
  readonly facts: readonly LedgerItem[];
  readonly #wordings: Map<LedgerItem, string>;
  readonly #finder: TextFinder;

  constructor(facts: readonly LedgerItem[]) {
    this.facts = facts;
    this.#wordings = new Map(facts.map((fact) => [fact, normaliseText(fact.text)]));
    this.#finder = new TextFinder(this.#wordings.values());
  }

  /** The facts that the model does not have word for word. */
  findMissing({ texts, entryIds, ledger }: ModelInput): LedgerItem[] {
    const found = this.#finder.foundIn(normaliseText(texts.join("\n")));
    const carried = new Set(
      ledger.flatMap(({ kind, partial, entryId }) => (kind === "request" && !partial ? entryId : [])),
    );
    return this.facts.filter((fact) => {
      const { kind, entryId = "", text } = fact;
      if (kind === "attachment" || kind === "secret") return !entryIds.has(entryId);
      if (kind === "request" && (carried.has(entryId) || entryIds.has(entryId))) return false;
      return (kind === "request" && text.length < MIN_FOUND_CHARS) || !found.has(this.#wordings.get(fact) ?? "");
    });
  }

  /** Rules first, and of those first the ones that no sentence of the narrative resembles. */
  report(modelInput: ModelInput): Pick<LossReport, "items" | "counts"> {
    const missing = this.findMissing(modelInput);
    const findRewording = createRewordingFinder(modelInput.narrative);
    const items = LOSS_KINDS.flatMap((kind) => missing.filter((fact) => fact.kind === kind))
      .slice(0, MAX_ITEMS)
      .map(
        (fact): LostFact => ({
          ...toMaskedFact(fact),
          rewordedAs: fact.kind === "rule" ? findRewording(fact.text) : undefined,
        }),
      );
    const rank = ({ kind, rewordedAs }: LostFact): number => (kind === "rule" ? Number(Boolean(rewordedAs)) : 2);
    const count = (facts: readonly LedgerItem[], kind: FactKind): number =>
      facts.filter((fact) => fact.kind === kind).length;
    const counts = LOSS_KINDS.map((kind) => [kind, { total: count(this.facts, kind), lost: count(missing, kind) }]);
    return { items: items.sort((a, b) => rank(a) - rank(b)), counts: Object.fromEntries(counts) };
  }
}

export function toMaskedFact(item: LedgerItem): Fact {
  return { ...toFact(item), text: maskedEnds(item.text, ITEM_CHARS) };
}

/** Gives the function that finds the narrative's sentence which seems to say a rule in other words. */
export function createRewordingFinder(narrative: string): (rule: string) => string | undefined {
  const sentences = splitSentences(narrative).map(({ text }) => ({ text, terms: new Set(listTerms(text)) }));
  return (rule) => {
    const terms = listTerms(rule);
    let [best, bestSimilarity]: [string | undefined, number] = [undefined, REWORDED_SIMILARITY];
    for (const sentence of sentences) {
      const similarity = sentence.text.startsWith("#") ? 0 : measureSimilarity(terms, sentence.terms);
      if (similarity >= bestSimilarity) [best, bestSimilarity] = [sentence.text, similarity];
    }
    return best?.replace(/^[-*] |\*\*/g, "");
  };
}
