import { type ReactNode, useState } from "react";
import type { ProviderView } from "../../gateway/contract/models.ts";
import { useGatewayMutation } from "../data/queries.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { openDialog } from "../ui/dialog-host.tsx";
import { Field, TextField } from "../ui/fields.tsx";

function KeyDialog({ provider, onClose }: { provider: ProviderView; onClose(): void }): ReactNode {
  const [key, setKey] = useState("");
  const save = useGatewayMutation("models.setKey", { onSuccess: onClose, onError: undefined, gcTime: 0 });
  function submit(): void {
    if (key.trim()) save.mutate({ provider: provider.id, key });
  }
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button
        variant="primary"
        busy={save.isPending}
        unavailable={key.trim() ? undefined : "Paste a key first."}
        onClick={submit}
      >
        Save
      </Button>
    </>
  );
  return (
    <Dialog
      title={`Key for ${provider.name}`}
      description="It is kept outside every home, where only you can read it, and is never shown again."
      footer={footer}
      onClose={onClose}
    >
      <Field
        label="API key"
        error={save.error?.message}
        hint={provider.keyVariable && `Or set ${provider.keyVariable} before starting Tidemark.`}
      >
        <TextField
          type="password"
          autoComplete="off"
          value={key}
          onChange={(event) => setKey(event.target.value)}
          onKeyDown={(event) => event.key === "Enter" && submit()}
        />
      </Field>
    </Dialog>
  );
}

export function askForKey(provider: ProviderView): void {
  openDialog((close) => <KeyDialog provider={provider} onClose={close} />);
}
