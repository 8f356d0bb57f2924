import type { ReactNode } from "react";
import type { Fact } from "../../gateway/contract/compaction.ts";
import { formatNumber } from "../../gateway/shared/format-number.ts";
import { Button } from "../ui/button.tsx";
import { FACT_KINDS, FACT_TITLES, FactList, type FactSource } from "./facts.tsx";

interface LedgerProps {
  source: FactSource;
  facts: (Fact & { retired?: boolean })[];
  unavailable?: string;
  onRetire(factId: string, retired: boolean): void;
}

/** What a compaction carries word for word. */
export function Ledger({ source, facts, unavailable, onRetire }: LedgerProps): ReactNode {
  if (facts.length === 0)
    return <p className="text-sm text-faint">This summary carries none of your words as you wrote them.</p>;
  const groups = FACT_KINDS.map((kind) => ({ kind, facts: facts.filter((fact) => fact.kind === kind) }));
  return (
    <section aria-label="Ledger" className="flex flex-col gap-2">
      <p className="text-sm text-faint">The ledger: exact copies that the model gets, whatever the summary says.</p>
      {groups
        .filter((group) => group.facts.length > 0)
        .map((group) => (
          <FactList
            key={group.kind}
            title={FACT_TITLES[group.kind]}
            facts={group.facts}
            folded={group.kind === "identifier"}
            source={source}
            figure={formatNumber(group.facts.length)}
            action={({ id, retired, open }) =>
              !open && (
                <Button
                  size="small"
                  variant="ghost"
                  className="-me-2"
                  unavailable={unavailable}
                  tooltip={retired ? "Carry it again" : "Stop carrying it. Its message stays in the transcript."}
                  onClick={() => onRetire(id, !retired)}
                >
                  {retired ? "Bring back" : "Retire"}
                </Button>
              )
            }
          />
        ))}
    </section>
  );
}
