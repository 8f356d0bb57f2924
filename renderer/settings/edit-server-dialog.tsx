import { useMutation } from "@tanstack/react-query";
import { type FormEvent, type ReactNode, useId, useState } from "react";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { openDialog } from "../ui/dialog-host.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Field, Select, TextField } from "../ui/fields.tsx";
import { NOT_AN_ADDRESS, toAddress } from "./server-address.ts";
import { useProviders } from "./use-providers.ts";
import { type SettingChange, useSaveSettings, useSettings } from "./use-setting.ts";

/** Each value is the provider's `input`, joined by commas. */
const IMAGE_CHOICES = [
  { value: "", title: "As the server or config says" },
  { value: "text,image", title: "Its models see images" },
  { value: "text", title: "Its models take text only" },
];

interface EditServerProps {
  id: string;
  onSaved?(): unknown;
  onClose(): void;
}

function EditServerDialog({ id, onSaved, onClose }: EditServerProps): ReactNode {
  const formId = useId();
  const provider = useProviders().data?.find((each) => each.id === id);
  const savedInput = String(useSettings()?.values[`models.providers.${id}.input`] ?? "");
  // Undefined until edited. Only edits are saved, since the address that is shown may have a secret masked in it.
  const [address, setAddress] = useState<string>();
  const [input, setInput] = useState<string>();
  const [addressError, setAddressError] = useState<string>();
  const saveSettings = useSaveSettings();
  const save = useMutation({
    mutationFn: (changes: SettingChange[]) => saveSettings(...changes),
    onSuccess() {
      onClose();
      onSaved?.();
    },
  });

  function submit(event: FormEvent): void {
    event.preventDefault();
    const baseUrl = address === undefined ? undefined : toAddress(address.trim());
    if (address !== undefined && !baseUrl) return void setAddressError(NOT_AN_ADDRESS);
    const changes: SettingChange[] = [];
    if (baseUrl) changes.push([["models", "providers", id, "baseUrl"], baseUrl]);
    if (input !== undefined) changes.push([["models", "providers", id, "input"], input ? input.split(",") : null]);
    if (changes.length > 0) save.mutate(changes);
    else onClose();
  }

  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button variant="primary" type="submit" form={formId} busy={save.isPending}>
        Save
      </Button>
    </>
  );
  return (
    <Dialog title={`Edit ${provider?.name ?? id}`} footer={footer} onClose={onClose}>
      <form id={formId} className="flex flex-col gap-3" onSubmit={submit}>
        <Field
          label="Address"
          error={addressError}
          hint={provider && provider.key !== "none" && "Its key will be sent to this address."}
        >
          <TextField value={address ?? provider?.baseUrl ?? ""} onChange={(event) => setAddress(event.target.value)} />
        </Field>
        <Field label="Images">
          <Select options={IMAGE_CHOICES} value={input ?? savedInput} onChange={setInput} />
        </Field>
        {save.error && <ErrorNotice error={save.error} />}
      </form>
    </Dialog>
  );
}

export function editServer(id: string, onSaved?: () => unknown): void {
  openDialog((close) => <EditServerDialog id={id} onSaved={onSaved} onClose={close} />);
}
