import type { ReactNode } from "react";
import type { PlannedChange, ProtectionPlan } from "../../gateway/contract/protect.ts";
import { useGatewayMutation, useGatewayQuery } from "../data/queries.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Explanation } from "../ui/explanation.tsx";
import { Notice } from "../ui/notice.tsx";
import { CodeBox } from "../ui/plain-text.tsx";
import { Loaded } from "../ui/states.tsx";
import { showToast } from "../ui/toast.tsx";

const VERBS: Record<PlannedChange["action"], string> = { create: "Create", edit: "Edit", delete: "Delete", run: "Run" };

interface SwitchDialogProps {
  id: string;
  name: string;
  on: boolean;
  onClose(): void;
}

function Change({ change: { action, target, purpose, added, removed } }: { change: PlannedChange }): ReactNode {
  return (
    <li className="flex flex-col gap-1.5 px-3 py-2.5">
      <p className="flex items-start gap-2">
        <Badge tone={action === "delete" ? "danger" : "accent"}>{VERBS[action]}</Badge>
        <span className="font-mono text-xs/4.5 wrap-anywhere">{target}</span>
      </p>
      <p className="text-sm wrap-anywhere text-muted">{purpose}</p>
      {Object.entries({ Removed: removed, Added: added }).map(
        ([label, text]) =>
          text && (
            <div key={label}>
              {action === "edit" && <p className="text-xs text-faint">{label}</p>}
              <CodeBox label={label} text={text} className="max-h-none!" />
            </div>
          ),
      )}
    </li>
  );
}

function Plan({ plan: { changes, notes, obstacle } }: { plan: ProtectionPlan }): ReactNode {
  if (obstacle)
    return (
      <Notice tone="warning">
        <Explanation text={obstacle} />
      </Notice>
    );
  if (changes.length === 0) return <Notice quiet>Nothing needs to change.</Notice>;
  return (
    <>
      {notes.length > 0 && (
        <ul aria-label="Notes" className="flex list-disc flex-col gap-0.5 ps-4 text-sm text-muted">
          {notes.map((note) => (
            <li key={note}>
              <Explanation text={note} />
            </li>
          ))}
        </ul>
      )}
      <h3 className="section-title">Only this changes</h3>
      <ol aria-label="Changes" className="divide-y rounded-lg border">
        {changes.map((change) => (
          <Change key={change.target} change={change} />
        ))}
      </ol>
    </>
  );
}

/** Shows exactly what the switch will change, makes the change, and then says what is left for the user to do. */
export function SwitchDialog({ id, name, on, onClose }: SwitchDialogProps): ReactNode {
  const plan = useGatewayQuery("protect.plan", { id, on }, { refreshOn: [], gcTime: 0 });
  const set = useGatewayMutation("protect.set", {
    onSuccess({ state }) {
      if (state === "needs-action") return;
      onClose();
      showToast(on ? `Protection is on. It starts with ${name}'s next turn.` : `${name} is no longer protected.`);
    },
  });
  if (set.data?.state === "needs-action") {
    const done = (
      <Button variant="primary" onClick={onClose}>
        Done
      </Button>
    );
    return (
      <Dialog title={`One more step, in ${name}`} footer={done} onClose={onClose}>
        <Explanation text={set.data.detail ?? ""} />
      </Dialog>
    );
  }
  const footer = (
    <>
      {set.isPending && <p className="me-auto self-center text-sm text-faint">Making the changes…</p>}
      <Button onClick={onClose}>{set.isPending ? "Hide" : "Cancel"}</Button>
      <Button
        variant={on ? "primary" : "danger"}
        busy={set.isPending}
        disabled={!plan.data || plan.data.obstacle !== undefined}
        onClick={() => set.mutate({ id, on })}
      >
        {on ? "Protect" : "Switch off"}
      </Button>
    </>
  );
  return (
    <Dialog
      wide
      title={on ? `Protect ${name}?` : `Stop protecting ${name}?`}
      description={
        on
          ? `After every compaction, ${name}'s model gets your rules again, even with Tidemark closed.`
          : `${name}'s summaries will again be all that its model has of your earlier rules.`
      }
      footer={footer}
      onClose={onClose}
    >
      <div className="flex flex-col gap-3">
        <Loaded query={plan} label="Reading its settings">
          {(steps) => <Plan plan={steps} />}
        </Loaded>
      </div>
    </Dialog>
  );
}
