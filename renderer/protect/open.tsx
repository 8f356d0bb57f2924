import type { AgentProtection, ProtectionRun } from "../../gateway/contract/protect.ts";
import { openDialog } from "../ui/dialog-host.tsx";
import { lazyPart } from "../ui/lazy-part.tsx";

const SwitchDialog = lazyPart(async () => (await import("./switch-dialog.tsx")).SwitchDialog);
const RunDialog = lazyPart(async () => (await import("./run-dialog.tsx")).RunDialog);

/** Nothing changes until the user has seen what will. */
export function offerSwitch({ id, name }: AgentProtection, on = true): void {
  openDialog((close) => <SwitchDialog id={id} name={name} on={on} onClose={close} />);
}

export function showRun({ name }: AgentProtection, run: ProtectionRun): void {
  openDialog((close) => <RunDialog name={name} run={run} onClose={close} />);
}
