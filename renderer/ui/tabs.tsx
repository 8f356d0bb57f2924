import clsx from "clsx";
import { Tabs as Primitive } from "radix-ui";
import type { ReactNode } from "react";

const VARIANTS = {
  /** The bar at the top of a pane. */
  bar: { list: "h-11 items-center border-b px-2", tab: "h-7 rounded-md px-1.5", content: "" },
  /** A switch inside a pane's padding. */
  segments: {
    list: "mb-2 rounded-md border bg-canvas p-0.5",
    tab: "h-6 flex-auto rounded-sm px-2 whitespace-nowrap",
    content: "-mx-2 px-2 py-0.5",
  },
};

interface TabsProps<Id extends string> {
  label: string;
  variant?: keyof typeof VARIANTS;
  tabs: readonly { id: Id; title: string }[];
  value: Id;
  onChange(id: Id): void;
  /** The chosen tab's content. It is laid out in a column that fills the rest, and scrolls. */
  children: ReactNode;
}

export function Tabs<Id extends string>({
  label,
  variant = "bar",
  tabs,
  value,
  onChange,
  children,
}: TabsProps<Id>): ReactNode {
  const { list, tab, content } = VARIANTS[variant];
  return (
    <Primitive.Root value={value} onValueChange={(id) => onChange(id as Id)} className="flex min-h-0 flex-1 flex-col">
      <Primitive.List aria-label={label} className={clsx("flex shrink-0", list)}>
        {tabs.map(({ id, title }) => (
          <Primitive.Trigger
            key={id}
            value={id}
            data-pane-focus={id === value || undefined}
            className={clsx(
              "text-sm font-medium text-faint hover:text-ink aria-selected:bg-selected aria-selected:text-ink",
              tab,
            )}
          >
            {title}
          </Primitive.Trigger>
        ))}
      </Primitive.List>
      <Primitive.Content
        key={value}
        value={value}
        className={clsx("flex min-h-0 flex-1 flex-col overflow-y-auto -outline-offset-2", content)}
      >
        {children}
      </Primitive.Content>
    </Primitive.Root>
  );
}
