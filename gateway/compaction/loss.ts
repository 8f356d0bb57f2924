import type { Fact, FactKind, LossReport } from "../contract/compaction.ts";
import { type Message, textOf } from "../conversation/message.ts";
import type { Pace } from "../pace.ts";
import { maskSecrets } from "../secrets.ts";
import { maskedEnds } from "../text.ts";
import { factOf, type LedgerItem } from "./ledger/item.ts";
import { TextFinder } from "./ledger/text-finder.ts";
import { normalised } from "./ledger/wording.ts";

const MAX_ITEMS = 500;
const ITEM_CHARS = 4000;
const ORDER: FactKind[] = ["pin", "request", "file", "identifier"];

/** What took the place of the history. */
interface Replacement {
  ledger: readonly LedgerItem[];
  summary: string;
}

/** The facts that a compaction was given, indexed once, so that checking a summary costs only its own length. */
export class LossCheck {
  readonly #byKind: Map<FactKind, LedgerItem[]>;
  readonly #byWording: Map<string, LedgerItem[]>;
  readonly #finder: TextFinder;
  readonly #inTail = new Set<string>();
  readonly #shown = new WeakMap<LedgerItem, Fact>();

  /** `kept` are the messages that stay in the context after the summary. */
  static async of(facts: readonly LedgerItem[], kept: readonly Message[], pace: Pace): Promise<LossCheck> {
    const byWording = new Map<string, LedgerItem[]>();
    await pace.each(facts, (fact) => {
      const wording = normalised(fact.text);
      const alike = byWording.get(wording) ?? [];
      byWording.set(wording, alike);
      alike.push(fact);
    });
    const check = new LossCheck(facts, byWording);
    await pace.each(kept, (message) => {
      for (const wording of check.#finder.foundIn(normalised(maskSecrets(textOf(message))))) check.#inTail.add(wording);
    });
    return check;
  }

  private constructor(facts: readonly LedgerItem[], byWording: Map<string, LedgerItem[]>) {
    const ofKind = (kind: FactKind): LedgerItem[] =>
      facts.filter((fact) => fact.kind === kind).sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0));
    this.#byKind = new Map(ORDER.map((kind) => [kind, ofKind(kind)]));
    this.#byWording = byWording;
    this.#finder = new TextFinder(byWording.keys());
  }

  /** The facts whose exact text is still in the context. The others are lost. */
  survivors({ ledger, summary }: Replacement): Set<LedgerItem> {
    const carried = ledger.map(({ text }) => normalised(text));
    const wordings = new Set([...carried, ...this.#finder.foundIn(normalised(summary)), ...this.#inTail]);
    return new Set([...wordings].flatMap((wording) => this.#byWording.get(wording) ?? []));
  }

  /** Masks each fact once, however often a draft is edited. */
  show(item: LedgerItem): Fact {
    const fact = this.#shown.get(item) ?? { ...factOf(item), text: maskedEnds(item.text, ITEM_CHARS) };
    this.#shown.set(item, fact);
    return fact;
  }

  report(transcriptId: string, replacement: Replacement, inventedQuotes: string[]): LossReport {
    const survivors = this.survivors(replacement);
    const items: Fact[] = [];
    const counts = [...this.#byKind].map(([kind, facts]) => {
      for (const fact of facts) {
        if (items.length === MAX_ITEMS) break;
        if (!survivors.has(fact)) items.push(this.show(fact));
      }
      const kept = [...survivors].filter((fact) => fact.kind === kind).length;
      return [kind, { total: facts.length, lost: facts.length - kept }];
    });
    return { transcriptId, items, counts: Object.fromEntries(counts), inventedQuotes };
  }
}
