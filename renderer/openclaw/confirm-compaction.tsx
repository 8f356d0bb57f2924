import { openDialog } from "../ui/dialog-host.tsx";
import { lazyPart } from "../ui/lazy-part.tsx";

const CompactDialog = lazyPart(async () => (await import("./compact-dialog.tsx")).CompactDialog);

export function confirmCompaction(key: string): Promise<boolean> {
  return new Promise((resolve) => {
    openDialog((close) => {
      function answer(yes: boolean): void {
        close();
        resolve(yes);
      }
      return <CompactDialog sessionKey={key} onAnswer={answer} />;
    });
  });
}
