import { Tabs as Primitive } from "radix-ui";
import type { ReactNode } from "react";

interface TabsProps<Id extends string> {
  label: string;
  tabs: readonly { id: Id; title: string }[];
  value: Id;
  onChange(id: Id): void;
  /** The chosen tab's content. It is laid out in a column that fills the rest, and scrolls. */
  children: ReactNode;
}

export function Tabs<Id extends string>({ label, tabs, value, onChange, children }: TabsProps<Id>): ReactNode {
  return (
    <Primitive.Root value={value} onValueChange={(id) => onChange(id as Id)} className="flex min-h-0 flex-1 flex-col">
      <Primitive.List aria-label={label} className="flex h-11 shrink-0 items-center gap-0.5 border-b px-2">
        {tabs.map(({ id, title }) => (
          <Primitive.Trigger
            key={id}
            value={id}
            data-pane-focus={id === value || undefined}
            className="h-7 rounded-md px-2 text-sm font-medium text-faint hover:text-ink aria-selected:bg-selected aria-selected:text-ink"
          >
            {title}
          </Primitive.Trigger>
        ))}
      </Primitive.List>
      <Primitive.Content
        key={value}
        value={value}
        className="flex min-h-0 flex-1 flex-col overflow-y-auto -outline-offset-2"
      >
        {children}
      </Primitive.Content>
    </Primitive.Root>
  );
}
