import { type ReactNode, Suspense } from "react";
import { create } from "zustand";
import { Button } from "./button.tsx";
import { Dialog } from "./dialog.tsx";

const useDialogs = create<{ id: number; node: ReactNode }[]>(() => []);

/** Shows a `Dialog` that outlives whatever opened it, such as a menu. It may be a lazy component. */
export function openDialog(render: (close: () => void) => ReactNode): void {
  const id = Math.random();
  const node = render(() => useDialogs.setState((dialogs) => dialogs.filter((dialog) => dialog.id !== id), true));
  useDialogs.setState((dialogs) => [...dialogs, { id, node }], true);
}

interface Confirmation {
  title: string;
  description: ReactNode;
  /** An exact path, address or key. */
  detail?: string;
  /** The verb on the button that says yes. */
  action: string;
  danger?: boolean;
}

export function confirm({ title, description, detail, action, danger }: Confirmation): Promise<boolean> {
  return new Promise((resolve) => {
    openDialog((close) => {
      function answer(yes: boolean): void {
        close();
        resolve(yes);
      }
      const footer = (
        <>
          <Button onClick={() => answer(false)}>Cancel</Button>
          <Button variant={danger ? "danger" : "primary"} onClick={() => answer(true)}>
            {action}
          </Button>
        </>
      );
      return (
        <Dialog title={title} description={description} footer={footer} onClose={() => answer(false)}>
          {detail && <p className="rounded-md bg-ink/6 px-3 py-2 font-mono text-sm wrap-anywhere">{detail}</p>}
        </Dialog>
      );
    });
  });
}

export function DialogHost(): ReactNode {
  return useDialogs().map(({ id, node }) => <Suspense key={id}>{node}</Suspense>);
}
