import { clsx } from "clsx";
import { Check, type LucideIcon } from "lucide-react";
import { ContextMenu as ContextPrimitive, DropdownMenu } from "radix-ui";
import { createContext, type ReactElement, type ReactNode, type SyntheticEvent, use } from "react";
import { showError, showToast } from "./toast.tsx";
import { Shortcut } from "./tooltip.tsx";

export interface MenuAction {
  title: string;
  /** A second, quieter line. */
  detail?: string;
  icon?: LucideIcon;
  shortcut?: string;
  checked?: boolean;
  danger?: boolean;
  /** Why it cannot be used now; shown under the title. */
  unavailable?: string;
  /** A rejection becomes a toast. The menu is unmounted by the time this ends. */
  run(): unknown;
}

const PrimitiveContext = createContext<typeof DropdownMenu | typeof ContextPrimitive>(DropdownMenu);
const CONTENT =
  "floating max-h-(--radix-popper-available-height) max-w-88 min-w-52 overflow-y-auto p-1 outline-none select-none";

/** An action may have moved the focus, to a field or a dialog; a closing menu must not take it back. */
function keepMovedFocus(event: Event): void {
  if (document.activeElement !== document.body) event.preventDefault();
}

interface MenuProps {
  trigger: ReactElement;
  align?: "start" | "end";
  /** `MenuItems`, mounted only while the menu is open. */
  children: ReactNode;
}

export function Menu({ trigger, align = "end", children }: MenuProps): ReactNode {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align={align}
          sideOffset={4}
          collisionPadding={8}
          className={CONTENT}
          onCloseAutoFocus={keepMovedFocus}
        >
          <PrimitiveContext value={DropdownMenu}>{children}</PrimitiveContext>
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export function ContextMenu({ trigger, children }: Omit<MenuProps, "align">): ReactNode {
  return (
    <ContextPrimitive.Root modal={false}>
      <ContextPrimitive.Trigger asChild>{trigger}</ContextPrimitive.Trigger>
      <ContextPrimitive.Portal>
        <ContextPrimitive.Content collisionPadding={8} className={CONTENT} onCloseAutoFocus={keepMovedFocus}>
          <PrimitiveContext value={ContextPrimitive}>{children}</PrimitiveContext>
        </ContextPrimitive.Content>
      </ContextPrimitive.Portal>
    </ContextPrimitive.Root>
  );
}

/** For a button in a row: opens the one `ContextMenu` of its list, as a right click there would. */
export function openContextMenu(event: SyntheticEvent): void {
  event.stopPropagation();
  const { left: clientX, bottom: clientY } = event.currentTarget.getBoundingClientRect();
  event.currentTarget.dispatchEvent(
    new MouseEvent("contextmenu", { bubbles: true, cancelable: true, clientX, clientY }),
  );
}

/** Runs an action, or says why it cannot. */
export function runAction(action: MenuAction): void {
  if (action.unavailable) return void showToast(action.unavailable);
  // After the menu has closed, so that what the action opens keeps the focus.
  Promise.resolve().then(action.run).catch(showError);
}

/** A group of items, ruled off from the one before it. Falsy actions are left out. */
export function MenuItems({
  label,
  actions,
}: {
  label?: string;
  actions: (MenuAction | false | undefined)[];
}): ReactNode {
  const { Group, Item, Label } = use(PrimitiveContext);
  const shown = actions.filter((action) => !!action);
  if (shown.length === 0) return null;
  return (
    <Group className="not-first:mt-1 not-first:border-t not-first:pt-1">
      {label && <Label className="section-title px-2 py-1">{label}</Label>}
      {shown.map((action, index) => {
        const Icon = action.checked ? Check : action.icon;
        const note = action.unavailable ?? action.detail;
        // A reason that holds for several items in a row is shown once, under the last.
        const repeated = action.unavailable && action.unavailable === shown[index + 1]?.unavailable;
        return (
          <Item
            key={`${action.title} ${action.detail}`}
            disabled={Boolean(action.unavailable)}
            onSelect={() => runAction(action)}
            {...(action.checked !== undefined && { role: "menuitemradio", "aria-checked": action.checked })}
            className={clsx(
              "flex items-start gap-2 rounded-md px-2 py-1 outline-none data-disabled:text-faint data-highlighted:bg-selected",
              action.danger && "text-danger",
            )}
          >
            <span className="flex h-5 w-3.5 shrink-0 items-center opacity-75">{Icon && <Icon />}</span>
            <span className="min-w-0 flex-1">
              <span className="flex items-baseline justify-between gap-6">
                <span className="truncate">{action.title}</span>
                {action.shortcut && <Shortcut keys={action.shortcut} />}
              </span>
              {note && <span className={repeated ? "sr-only" : "block text-xs wrap-anywhere text-faint"}>{note}</span>}
            </span>
          </Item>
        );
      })}
    </Group>
  );
}
