import type { ReactNode } from "react";
import { useDraftId } from "../data/home.ts";
import { useDraft } from "../state/drafts.ts";
import { useView } from "../state/view.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Field, TextArea } from "../ui/fields.tsx";

export function FocusField({ value, onChange }: { value: string; onChange(focus: string): void }): ReactNode {
  return (
    <Field label="Focus" hint="What the summary should take most care of.">
      <TextArea
        value={value}
        maxLength={10_000}
        placeholder="Such as: the decisions so far, and what is left to do"
        className="field-sizing-content max-h-40 min-h-13"
        onChange={(event) => onChange(event.target.value)}
      />
    </Field>
  );
}

interface FocusDialogProps {
  description?: string;
  onCompact(focus: string | undefined): void;
  onClose(): void;
}

export function FocusDialog({ description, onCompact, onClose }: FocusDialogProps): ReactNode {
  const [focus = "", setFocus] = useDraft<string>(useDraftId(`focus ${useView((view) => view.key)}`));
  function finish(): void {
    onClose();
    setFocus(undefined);
  }
  function submit(): void {
    finish();
    onCompact(focus.trim() || undefined);
  }
  const footer = (
    <>
      <Button onClick={finish}>Cancel</Button>
      <Button variant="primary" onClick={submit}>
        Compact
      </Button>
    </>
  );
  return (
    <Dialog keepsDraft title="Compact with a focus" description={description} footer={footer} onClose={onClose}>
      <FocusField value={focus} onChange={setFocus} />
    </Dialog>
  );
}
