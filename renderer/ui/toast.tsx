import { CircleAlert, X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { create } from "zustand";
import type { WireError } from "../../gateway/contract/errors.ts";
import { Button, IconButton } from "./button.tsx";
import { ErrorText, RemedyButtons, readError } from "./error-notice.tsx";

interface ToastAction {
  title: string;
  run(): unknown;
}

interface Toast {
  message: string;
  error?: WireError;
  /** Later news on the same topic replaces it. */
  topic?: string;
  action?: ToastAction;
}

const MOST_SHOWN = 3;
const SHOWN_MS = 7000;

const useToasts = create<Toast[]>(() => []);

function add(toast: Toast): void {
  const others = useToasts
    .getState()
    .filter(({ message, topic }) => message !== toast.message && !(topic && topic === toast.topic));
  useToasts.setState([...others, toast].slice(-MOST_SHOWN), true);
}

function dismiss(toast: Toast): void {
  useToasts.setState((toasts) => toasts.filter((other) => other !== toast), true);
}

export function clearToasts(): void {
  useToasts.setState([], true);
}

/** Returns the function that takes it away early. */
export function showToast(message: string, action?: ToastAction, topic?: string): () => void {
  const toast = { message, action, topic };
  add(toast);
  return () => dismiss(toast);
}

/** Stays until dismissed. A cancellation is no failure, and shows nothing. */
export function showError(error: unknown, action?: ToastAction): void {
  const failure = readError(error);
  if (failure.code === "cancelled") return;
  add({ message: failure.message, error: failure.code === "nothing-to-do" ? undefined : failure, action });
}

export function copyText(text: string): void {
  navigator.clipboard.writeText(text).then(() => showToast("Copied."), showError);
}

function ToastCard({ toast }: { toast: Toast }): ReactNode {
  const [held, setHeld] = useState(false);
  useEffect(() => {
    if (held || toast.error) return;
    const timer = setTimeout(() => dismiss(toast), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [toast, held]);

  function runAction(): void {
    dismiss(toast);
    Promise.resolve().then(toast.action?.run).catch(showError);
  }

  return (
    <div
      onPointerEnter={() => setHeld(true)}
      onPointerLeave={() => setHeld(false)}
      className="floating pointer-events-auto flex items-start gap-2 py-2 ps-3 pe-2"
    >
      {toast.error && <CircleAlert className="mt-1.25 text-danger" />}
      <div className="flex min-w-0 flex-1 flex-wrap items-start gap-x-2 gap-y-1">
        <p role={toast.error ? "alert" : "status"} className="line-clamp-8 grow basis-32 py-0.5 wrap-anywhere">
          <ErrorText message={toast.message} />
        </p>
        {toast.error && <RemedyButtons error={toast.error} onCured={() => dismiss(toast)} />}
        {toast.action && (
          <Button size="small" onClick={runAction}>
            {toast.action.title}
          </Button>
        )}
      </div>
      <IconButton size="small" icon={X} label="Dismiss" tooltip={null} onClick={() => dismiss(toast)} />
    </div>
  );
}

export function Toasts(): ReactNode {
  return (
    <section
      aria-label="Notifications"
      aria-live="polite"
      className="pointer-events-none fixed end-3 bottom-14 z-60 flex w-66 flex-col min-[1100px]:w-79 gap-2"
    >
      {useToasts().map((toast) => (
        <ToastCard key={toast.message} toast={toast} />
      ))}
    </section>
  );
}
