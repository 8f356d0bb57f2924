import { Command } from "cmdk";
import { Check } from "lucide-react";
import { Popover } from "radix-ui";
import { type ReactElement, type ReactNode, useState } from "react";
import type { ModelView } from "../../gateway/contract/models.ts";
import { formatNumber } from "../../gateway/shared/format-number.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { formatTokens } from "../ui/format.ts";
import { ErrorState, LoadingState } from "../ui/states.tsx";
import { lacksKey, MODEL_EVENTS, USUAL_PROVIDERS, useProviders } from "./use-providers.ts";

const MOST_LISTED = 80;
const ITEM = "flex items-center gap-2 rounded-md px-2 py-1 data-[selected=true]:bg-selected";

interface ModelListProps {
  value?: string;
  /** The title of the choice that names no model. */
  none?: string;
  onChange(ref: string | undefined): void;
}

function describeModel({ window, windowSource, cost }: ModelView): string {
  const price = (dollars: number): string => `$${dollars.toLocaleString("en-US", { minimumFractionDigits: 2 })}`;
  const parts = [
    windowSource !== "assumed" && formatTokens(window),
    cost.input > 0 && `${price(cost.input)} / ${price(cost.output)}`,
  ];
  return parts.filter(Boolean).join(" · ");
}

function ModelList({ value, none, onChange }: ModelListProps): ReactNode {
  const [search, setSearch] = useState("");
  const { data: models, error } = useGatewayQuery("models.list", {}, MODEL_EVENTS);
  const keyless = new Set(useProviders().data?.flatMap((provider) => (lacksKey(provider) ? provider.id : [])));
  const typed = search.trim();
  const words = typed.toLowerCase().split(/\s+/);
  const rank = ({ ref, provider }: ModelView): number => {
    if (ref === value) return -1;
    if (!keyless.has(provider)) return 0;
    return USUAL_PROVIDERS.includes(provider) ? 1 : 2;
  };
  const matches = (models ?? [])
    .filter(({ ref, name }) => words.every((word) => `${ref} ${name}`.toLowerCase().includes(word)))
    .sort((one, other) => rank(one) - rank(other));
  const unlisted = /^[^\s/]+\/\S+$/.test(typed) && !matches.some(({ ref }) => ref === typed);

  return (
    <Command label="Search models" shouldFilter={false} loop>
      <Command.Input
        value={search}
        onValueChange={setSearch}
        placeholder="Search, or type provider/id"
        className="h-9 w-full border-b px-3 outline-none"
      />
      <Command.List label="Models" className="h-72 max-h-[45vh] scroll-py-1 overflow-y-auto p-1">
        {none && !typed && (
          <Command.Item className={`${ITEM} text-muted`} onSelect={() => onChange(undefined)}>
            {none}
          </Command.Item>
        )}
        {matches.slice(0, MOST_LISTED).map((model) => (
          <Command.Item key={model.ref} value={model.ref} className={ITEM} onSelect={() => onChange(model.ref)}>
            <span className="min-w-0 flex-1">
              <span className="flex items-center gap-1.5">
                <span className="truncate">{model.name}</span>
                {model.ref === value && <Check aria-label="chosen" className="text-accent" />}
              </span>
              <span className="block truncate text-xs text-muted">{model.ref}</span>
            </span>
            <span className="figures text-end text-xs text-muted">
              <span className="block">{describeModel(model)}</span>
              {keyless.has(model.provider) && "needs a key"}
            </span>
          </Command.Item>
        ))}
        {unlisted && (
          <Command.Item value={typed} className={ITEM} onSelect={() => onChange(typed)}>
            <span className="truncate">Use {typed}</span>
          </Command.Item>
        )}
        {error ? <ErrorState error={error} /> : !models && <LoadingState label="Reading the catalogue" />}
      </Command.List>
      <p className="flex justify-between border-t px-3 py-1.5 text-xs text-faint">
        <span>
          {matches.length > MOST_LISTED
            ? `First ${MOST_LISTED} of ${formatNumber(matches.length)}`
            : `${matches.length} found`}
        </span>
        <span>Context window · price in / out per million tokens</span>
      </p>
    </Command>
  );
}

/** A search over every known model, opened by its child. Models that can be used at once come first. */
export function ModelPicker({ children, onChange, ...list }: ModelListProps & { children: ReactElement }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger asChild>{children}</Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          aria-label="Choose a model"
          align="end"
          sideOffset={4}
          collisionPadding={8}
          className="floating w-105"
        >
          <ModelList
            {...list}
            onChange={(ref) => {
              setOpen(false);
              onChange(ref);
            }}
          />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
