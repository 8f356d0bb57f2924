import { clsx } from "clsx";
import { ChevronDown } from "lucide-react";
import { type ComponentProps, cloneElement, type ReactElement, type ReactNode, useId } from "react";

const CONTROL =
  "w-full min-w-0 rounded-md border border-line-strong bg-canvas px-2 disabled:opacity-50 aria-invalid:border-danger aria-invalid:outline-danger";

export function TextField({ className, ...props }: ComponentProps<"input">): ReactNode {
  return <input dir="auto" spellCheck={false} className={clsx(CONTROL, "h-7", className)} {...props} />;
}

export function TextArea({ className, ...props }: ComponentProps<"textarea">): ReactNode {
  return <textarea dir="auto" className={clsx(CONTROL, "block resize-none py-1.5", className)} {...props} />;
}

interface SelectProps<Value extends string> extends Omit<ComponentProps<"select">, "value" | "onChange"> {
  options: readonly { value: Value; title: string }[];
  value: Value;
  onChange(value: Value): void;
}

export function Select<Value extends string>({
  options,
  onChange,
  className,
  ...props
}: SelectProps<Value>): ReactNode {
  return (
    <span className={clsx("relative flex items-center", className)}>
      <select
        className={clsx(CONTROL, "h-7 appearance-none truncate pe-7")}
        onChange={(event) => onChange(event.target.value as Value)}
        {...props}
      >
        {options.map(({ value, title }) => (
          <option key={value} value={value}>
            {title}
          </option>
        ))}
      </select>
      <ChevronDown className="pointer-events-none absolute end-2 text-faint" />
    </span>
  );
}

interface SwitchProps extends Omit<ComponentProps<"button">, "onChange"> {
  checked: boolean;
  onChange(checked: boolean): void;
}

export function Switch({ checked, onChange, ...props }: SwitchProps): ReactNode {
  return (
    <button
      type="button"
      role="switch"
      aria-checked={checked}
      onClick={() => onChange(!checked)}
      className="flex h-4.5 w-8 shrink-0 rounded-full bg-faint/50 p-0.5 outline-offset-1 transition-colors disabled:opacity-50 aria-checked:bg-accent"
      {...props}
    >
      <span className={clsx("size-3.5 rounded-full bg-canvas transition-transform", checked && "translate-x-3.5")} />
    </button>
  );
}

interface FieldProps {
  label: string;
  hint?: ReactNode;
  error?: string;
  /** One control, which is given its id and description. */
  children: ReactElement<ComponentProps<"input">>;
}

export function Field({ label, hint, error, children }: FieldProps): ReactNode {
  const id = useId();
  const note = error ?? hint;
  return (
    <div className="flex flex-col gap-1">
      <label htmlFor={id} className="text-sm font-medium">
        {label}
      </label>
      {cloneElement(children, { id, "aria-describedby": note ? `${id}-note` : undefined, "aria-invalid": !!error })}
      {note && (
        <p id={`${id}-note`} className={clsx("text-sm", error ? "text-danger" : "text-faint")}>
          {note}
        </p>
      )}
    </div>
  );
}
