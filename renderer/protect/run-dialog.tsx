import type { ReactNode } from "react";
import type { ProtectionRun } from "../../gateway/contract/protect.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { CodeBox } from "../ui/plain-text.tsx";
import { describeRun } from "./describe.ts";

interface RunDialogProps {
  name: string;
  run: ProtectionRun;
  onClose(): void;
}

/** The exact text of one run, as our code inside the agent recorded it. */
export function RunDialog({ name, run, onClose }: RunDialogProps): ReactNode {
  return (
    <Dialog
      wide
      title={`What ${name}'s model was given`}
      description={describeRun(run)}
      footer={<Button onClick={onClose}>Done</Button>}
      onClose={onClose}
    >
      <CodeBox label="The text" text={run.text} />
    </Dialog>
  );
}
