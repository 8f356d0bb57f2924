import { type ChangeEvent, type KeyboardEvent, type ReactNode, useState } from "react";
import type { ProviderView } from "../../gateway/contract/models.ts";
import { formatCount } from "../../gateway/shared/format-number.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Field, Select, TextField } from "../ui/fields.tsx";
import { showToast } from "../ui/toast.tsx";
import { NOT_AN_ADDRESS, toAddress } from "./server-address.ts";
import { type NewServer, useAddServer } from "./use-add-server.ts";

interface ServerDialogProps {
  /** The usual local servers that are not set up yet. */
  presets: ProviderView[];
  takenIds: string[];
  onClose(): void;
}

export function ServerDialog({ presets, takenIds, onClose }: ServerDialogProps): ReactNode {
  const [preset, setPreset] = useState(presets[0]);
  const [fields, setFields] = useState<NewServer>({ id: "", baseUrl: preset?.baseUrl ?? "", key: "", modelId: "" });
  const [errors, setErrors] = useState<Partial<NewServer>>({});
  const add = useAddServer();

  function choose(id: string): void {
    const chosen = presets.find((each) => each.id === id);
    setPreset(chosen);
    setFields({ ...fields, baseUrl: chosen?.baseUrl ?? "" });
  }

  function submit(): void {
    const id = preset?.id ?? fields.id.trim().toLowerCase();
    const baseUrl = toAddress(fields.baseUrl.trim());
    if (!/^[a-z0-9][\w-]*$/.test(id)) return void setErrors({ id: "Use letters, digits and dashes." });
    // Under a known provider's name, its key would go to this address.
    if (takenIds.includes(id)) return void setErrors({ id: "Another provider has this name." });
    if (!baseUrl) return void setErrors({ baseUrl: NOT_AN_ADDRESS });
    setErrors({});
    add.mutate(
      { id, baseUrl, key: fields.key.trim(), modelId: fields.modelId.trim() },
      {
        onSuccess(models) {
          onClose();
          showToast(`Added ${preset?.name ?? id}, with ${formatCount(models.length, "model")}.`);
        },
      },
    );
  }

  const bind = (name: keyof NewServer): Parameters<typeof TextField>[0] => ({
    value: fields[name],
    onChange: (event: ChangeEvent<HTMLInputElement>) => setFields({ ...fields, [name]: event.target.value }),
    onKeyDown: (event: KeyboardEvent) => event.key === "Enter" && !add.isPending && submit(),
  });
  const kinds = [
    ...presets.map(({ id, name }) => ({ value: id, title: name })),
    { value: "", title: "Another OpenAI-compatible server" },
  ];
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button variant="primary" busy={add.isPending} onClick={submit}>
        Add
      </Button>
    </>
  );
  return (
    <Dialog title="Add a server" description="Tidemark asks it which models it has." footer={footer} onClose={onClose}>
      <div className="flex flex-col gap-3">
        <Field label="Kind">
          <Select options={kinds} value={preset?.id ?? ""} onChange={choose} />
        </Field>
        {!preset && (
          <Field label="Name" error={errors.id} hint="Its models will be called name/model.">
            <TextField {...bind("id")} placeholder="office" />
          </Field>
        )}
        <Field label="Address" error={errors.baseUrl}>
          <TextField {...bind("baseUrl")} placeholder="https://models.example.com/v1" />
        </Field>
        <Field label="API key">
          <TextField {...bind("key")} type="password" autoComplete="off" placeholder="If it needs one" />
        </Field>
        {add.error && <ErrorNotice error={add.error} />}
        {(add.error || fields.modelId) && (
          <Field label="Model id" hint="To add the server without asking it.">
            <TextField {...bind("modelId")} />
          </Field>
        )}
      </div>
    </Dialog>
  );
}
