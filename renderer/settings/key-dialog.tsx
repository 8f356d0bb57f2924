import { type ReactNode, useState } from "react";
import { useGatewayMutation } from "../data/queries.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { openDialog } from "../ui/dialog-host.tsx";
import { Field, TextField } from "../ui/fields.tsx";
import { useProviders } from "./use-providers.ts";

interface KeyDialogProps {
  /** A provider's id, or "provider:name" to replace a further key of its. */
  keyName: string;
  /** A further key, beside the provider's usual one. */
  named?: boolean;
  onSaved?(): void;
  onClose(): void;
}

function KeyDialog({ keyName, named, onSaved, onClose }: KeyDialogProps): ReactNode {
  const provider = useProviders().data?.find(({ id }) => id === keyName);
  const [name, setName] = useState("");
  const [key, setKey] = useState("");
  const save = useGatewayMutation("models.setKey", {
    onSuccess() {
      onClose();
      onSaved?.();
    },
    onError: undefined,
    gcTime: 0,
  });
  const keyId = named ? `${keyName}:${name.trim().toLowerCase()}` : keyName;
  const badName = named && !/^[\w-]+$/.test(name.trim()) ? "Name it with letters, digits and dashes." : undefined;
  const unavailable = badName ?? (key.trim() ? undefined : "Paste a key first.");
  function submit(): void {
    if (!unavailable) save.mutate({ provider: keyId, key });
  }
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button variant="primary" busy={save.isPending} unavailable={unavailable} onClick={submit}>
        Save
      </Button>
    </>
  );
  return (
    <Dialog
      title={`Key for ${provider?.name ?? keyName}`}
      description="It is kept outside every data folder, where only you can read it, and is never shown again."
      footer={footer}
      onClose={onClose}
    >
      <div className="flex flex-col gap-3">
        {named && (
          <Field
            label="Name"
            error={name ? badName : undefined}
            hint={`Choose it in a session with /auth ${keyId}${name ? "" : "work"}.`}
          >
            <TextField
              value={name}
              placeholder="work"
              maxLength={64}
              onChange={(event) => setName(event.target.value)}
            />
          </Field>
        )}
        <Field
          label="API key"
          error={save.error?.message}
          hint={!named && provider?.keyVariable && `Or set ${provider.keyVariable} before starting Tidemark.`}
        >
          <TextField
            type="password"
            autoComplete="off"
            value={key}
            onChange={(event) => setKey(event.target.value)}
            onKeyDown={(event) => event.key === "Enter" && submit()}
          />
        </Field>
      </div>
    </Dialog>
  );
}

export function askForKey(keyName: string, options?: Pick<KeyDialogProps, "named" | "onSaved">): void {
  openDialog((close) => <KeyDialog keyName={keyName} {...options} onClose={close} />);
}
