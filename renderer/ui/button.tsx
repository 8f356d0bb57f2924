import { clsx } from "clsx";
import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Tooltip } from "./tooltip.tsx";

const VARIANTS = {
  primary: "bg-accent text-on-accent hover:bg-accent/90 focus-visible:outline-offset-1",
  secondary: "border border-line-strong bg-raised text-ink hover:bg-hover",
  ghost:
    "text-muted hover:bg-hover hover:text-ink aria-expanded:bg-hover aria-pressed:bg-selected aria-pressed:text-ink",
  danger: "bg-danger text-canvas hover:bg-danger/90 focus-visible:outline-offset-1",
};

export interface ButtonProps extends ComponentProps<"button"> {
  variant?: keyof typeof VARIANTS;
  size?: "small" | "regular";
  icon?: LucideIcon;
  /** Shows a spinner and ignores clicks. */
  busy?: boolean;
  /** Why it cannot be used now. It stays focusable, and its tooltip gives the reason. */
  unavailable?: string;
  tooltip?: ReactNode;
  shortcut?: string;
}

export function Button({
  variant = "secondary",
  size = "regular",
  icon: Icon,
  busy,
  unavailable,
  tooltip,
  shortcut,
  className,
  children,
  onClick,
  ...props
}: ButtonProps): ReactNode {
  const inert = Boolean(unavailable || busy);
  return (
    <Tooltip content={unavailable ?? tooltip} shortcut={unavailable ? undefined : shortcut}>
      <button
        type="button"
        aria-disabled={inert || undefined}
        onClick={inert ? (event) => event.preventDefault() : onClick}
        className={clsx(
          "inline-flex shrink-0 items-center justify-center gap-1.5 rounded-md font-medium whitespace-nowrap transition-colors disabled:opacity-50",
          size === "small" ? "h-6 min-w-6 text-sm" : "h-7 min-w-7 text-base",
          children !== undefined && (size === "small" ? "px-2" : "px-2.5"),
          unavailable && "opacity-50",
          VARIANTS[variant],
          className,
        )}
        {...props}
      >
        {busy ? <LoaderCircle className="motion-safe:animate-spin" /> : Icon && <Icon />}
        {children}
      </button>
    </Tooltip>
  );
}

export function IconButton({ label, ...props }: ButtonProps & { icon: LucideIcon; label: string }): ReactNode {
  return <Button variant="ghost" aria-label={label} tooltip={label} {...props} />;
}
