import type { ReactNode } from "react";
import { useGateway } from "../data/connection.ts";
import { useDraftId } from "../data/home.ts";
import { useDraft } from "../state/drafts.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Field, TextArea } from "../ui/fields.tsx";
import { editDraftId } from "./draft.ts";
import { isComposing } from "./message-field.tsx";
import { sendMessage } from "./outbox.ts";

interface EditDialogProps {
  sessionKey: string;
  entryId: string;
  original: string;
  onClose(): void;
}

export function EditDialog({ sessionKey: key, entryId, original, onClose }: EditDialogProps): ReactNode {
  const gateway = useGateway();
  const draftId = useDraftId(key);
  // It stays until the edit has been sent, so that one that is taken back can be made again from here.
  const [text = original, setText] = useDraft<string>(editDraftId(draftId, entryId));
  const blank = !text.trim();

  function submit(): void {
    if (blank) return;
    onClose();
    void sendMessage(gateway, { key, draftId, text, images: [], replaces: entryId });
  }

  function cancel(): void {
    onClose();
    setText(undefined);
  }

  const footer = (
    <>
      <Button onClick={cancel}>Cancel</Button>
      <Button variant="primary" unavailable={blank ? "Write a message first." : undefined} onClick={submit}>
        Resend
      </Button>
    </>
  );
  return (
    <Dialog
      wide
      keepsDraft
      title="Edit and resend"
      description="The conversation goes on from here on a new branch. What followed stays in the Branches tab."
      footer={footer}
      onClose={onClose}
    >
      <Field
        label="Message"
        hint={text.includes("[secret]") && "A secret is hidden here. Type it again if the agent needs it."}
      >
        <TextArea
          value={text}
          className="field-sizing-content max-h-[46vh] min-h-24 text-md"
          onFocus={({ target }) => text === original && target.setSelectionRange(text.length, text.length)}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
            event.preventDefault();
            submit();
          }}
        />
      </Field>
    </Dialog>
  );
}
