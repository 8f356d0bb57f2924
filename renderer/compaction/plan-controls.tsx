import { Scissors } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import type { CompactionPlan } from "../../gateway/contract/compaction.ts";
import { formatCount } from "../../gateway/shared/format-number.ts";
import { useView } from "../state/view.ts";
import { Button } from "../ui/button.tsx";
import { formatTokens } from "../ui/format.ts";
import { Facts, PaneSection } from "../ui/layout.tsx";

const SMALLEST_SUMMARY = 32;

interface SliderProps extends Omit<ComponentProps<"input">, "onChange"> {
  onChange(value: number): void;
}

function Slider({ onChange, ...props }: SliderProps): ReactNode {
  return (
    <input
      type="range"
      className="h-5 w-full rounded-full accent-accent"
      onChange={(event) => onChange(event.target.valueAsNumber)}
      {...props}
    />
  );
}

interface CutControlProps {
  plan: CompactionPlan;
  cutId: string | null;
  onMove(cutId: string | null): void;
}

export function CutControl({ plan, cutId, onMove }: CutControlProps): ReactNode {
  const selectedId = useView((view) => view.entryId);
  const index = plan.cuts.findIndex(({ entryId }) => entryId === cutId);
  const cut = plan.cuts[index];
  const size = (count: number, tokens: number): string =>
    count === 0 ? "Nothing" : `${formatCount(count, "message")} · ${formatTokens(tokens, "estimated")}`;
  const toSelection = selectedId && selectedId !== cutId && plan.cuts.some(({ entryId }) => entryId === selectedId) && (
    <Button size="small" variant="ghost" icon={Scissors} className="-my-1 -me-2" onClick={() => onMove(selectedId)}>
      Cut at the selection
    </Button>
  );
  return (
    <PaneSection title="The cut" actions={toSelection}>
      <Slider
        aria-label="Cut"
        aria-valuetext={cutId ? `Keeps ${formatTokens(cut?.keptTokens)} tokens` : "Keeps only the summary"}
        min={0}
        max={plan.cuts.length - 1}
        value={index}
        onChange={(position) => onMove(plan.cuts[position]?.entryId ?? null)}
      />
      <p aria-hidden className="-mt-1 flex justify-between text-xs text-faint">
        <span>Keep more</span>
        <span>Summarise more</span>
      </p>
      <Facts
        rows={[
          ["Summarised", size(plan.summarisedCount, plan.summarisedTokens)],
          ["Kept as it is", size(plan.keptCount, plan.keptTokens)],
        ]}
      />
      <p dir="auto" className="line-clamp-2 min-h-[2lh] text-sm wrap-anywhere text-faint">
        {cutId
          ? `First kept: ${cut?.preview ?? ""}`
          : "The model will have only the summary, and what is carried word for word."}
      </p>
    </PaneSection>
  );
}

interface SizeControlProps {
  tokens: number;
  most: number;
  onChange(tokens: number): void;
}

export function SizeControl({ tokens, most, onChange }: SizeControlProps): ReactNode {
  const size = `up to ${formatTokens(tokens)} tokens`;
  return (
    <div>
      <p aria-hidden className="flex justify-between text-sm font-medium">
        Size <span className="figures font-normal text-muted">{size}</span>
      </p>
      <Slider
        aria-label="Size of the summary"
        aria-valuetext={size}
        min={SMALLEST_SUMMARY}
        max={most}
        step={most > 4000 ? 128 : SMALLEST_SUMMARY}
        value={tokens}
        onChange={onChange}
      />
    </div>
  );
}
