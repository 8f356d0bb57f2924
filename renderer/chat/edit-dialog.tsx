import { type ReactNode, useState } from "react";
import { useGatewayMutation } from "../data/queries.ts";
import { revealEntry } from "../state/view.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Field, TextArea } from "../ui/fields.tsx";
import { isComposing } from "./message-field.tsx";

interface EditDialogProps {
  sessionKey: string;
  entryId: string;
  original: string;
  onClose(): void;
}

export function EditDialog({ sessionKey: key, entryId, original, onClose }: EditDialogProps): ReactNode {
  const [text, setText] = useState(original);
  const edit = useGatewayMutation("chat.edit", {
    onSuccess() {
      onClose();
      revealEntry(undefined);
    },
    onError: undefined,
  });
  const blank = !text.trim();

  function submit(): void {
    if (!blank && !edit.isPending) edit.mutate({ key, entryId, text });
  }

  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button
        variant="primary"
        busy={edit.isPending}
        unavailable={blank ? "Write a message first." : undefined}
        onClick={submit}
      >
        Resend
      </Button>
    </>
  );
  return (
    <Dialog
      wide
      title="Edit and resend"
      description="The conversation goes on from here on a new branch. What followed stays in the Tree tab."
      footer={footer}
      onClose={onClose}
    >
      <Field
        label="Message"
        error={edit.error?.message}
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
