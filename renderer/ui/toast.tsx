import { CircleAlert, X } from "lucide-react";
import type { ReactNode } from "react";
import { toast as sonner, Toaster } from "sonner";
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
  action?: ToastAction;
}

const SHOWN_MS = 7000;

/** The toasts on show, by topic. One that is fading out is not reused, or the new one would fade with it. */
const shown = new Map<string, string | number>();

/** Later news on the same topic replaces it. Returns the function that takes it away early. */
function add(toast: Toast, topic = toast.message): () => void {
  function dismiss(): void {
    if (shown.get(topic) === id) shown.delete(topic);
    sonner.dismiss(id);
  }
  const id = sonner.custom(() => <ToastCard {...toast} onDismiss={dismiss} />, {
    id: shown.get(topic),
    duration: toast.error ? Infinity : SHOWN_MS,
    onAutoClose: () => shown.delete(topic),
  });
  shown.set(topic, id);
  return dismiss;
}

export function clearToasts(): void {
  shown.clear();
  sonner.dismiss();
}

export function showToast(message: string, action?: ToastAction, topic?: string): () => void {
  return add({ message, action }, topic);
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

function ToastCard({ message, error, action, onDismiss }: Toast & { onDismiss(): void }): ReactNode {
  function runAction(): void {
    onDismiss();
    Promise.resolve().then(action?.run).catch(showError);
  }

  return (
    <div className="floating pointer-events-auto flex w-(--width) items-start gap-2 py-2 ps-3 pe-2 font-sans">
      {error && <CircleAlert className="mt-1.25 text-danger" />}
      <div className="flex min-w-0 flex-1 flex-wrap items-start gap-x-2 gap-y-1">
        <p role={error ? "alert" : "status"} className="line-clamp-8 grow basis-32 py-0.5 wrap-anywhere">
          <ErrorText message={message} />
        </p>
        {error && <RemedyButtons error={error} onCured={onDismiss} />}
        {action && (
          <Button size="small" onClick={runAction}>
            {action.title}
          </Button>
        )}
      </div>
      <IconButton size="small" icon={X} label="Dismiss" tooltip={null} onClick={onDismiss} />
    </div>
  );
}

export function Toasts(): ReactNode {
  return (
    <Toaster
      expand
      customAriaLabel="Notifications"
      gap={8}
      offset={{ right: 12, bottom: 56 }}
      // Dragging over the text selects it.
      swipeDirections={[]}
      className="z-60! [--width:16.5rem]! min-[1100px]:[--width:19.75rem]!"
    />
  );
}
