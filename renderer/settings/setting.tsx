import { clsx } from "clsx";
import { type ChangeEvent, type KeyboardEvent, type ReactNode, useState } from "react";
import { Select, Switch, TextArea, TextField } from "../ui/fields.tsx";
import { FIELD_FORMATS, type FieldFormat } from "./field-formats.ts";
import { SettingRow } from "./setting-row.tsx";
import { type Approve, type SettingPath, useSetting } from "./use-setting.ts";

interface SettingProps {
  path: SettingPath;
  label: string;
  hint?: ReactNode;
}

export function SwitchSetting({ path, ...words }: SettingProps): ReactNode {
  const setting = useSetting(path);
  return (
    <SettingRow {...words} setting={setting}>
      {(control) => <Switch {...control} checked={setting.value === true} onChange={setting.set} />}
    </SettingRow>
  );
}

interface ChoiceSettingProps extends SettingProps {
  /** Titles by value. The first is shown when nothing is set. */
  choices: Record<string, string>;
}

export function ChoiceSetting({ path, choices, ...words }: ChoiceSettingProps): ReactNode {
  const setting = useSetting(path);
  const options = Object.entries(choices).map(([value, title]) => ({ value, title }));
  const value = String(setting.value ?? options[0]?.value);
  return (
    <SettingRow {...words} setting={setting}>
      {(control) => <Select {...control} className="w-56" options={options} value={value} onChange={setting.set} />}
    </SettingRow>
  );
}

interface TextSettingProps extends SettingProps {
  form: keyof typeof FIELD_FORMATS;
  /** What applies while it is empty. */
  placeholder?: string;
  approve?: Approve;
}

/** Saves on Enter and on leaving the field. Escape brings back the saved value. */
export function TextSetting({ path, form: formName, placeholder, approve, ...words }: TextSettingProps): ReactNode {
  const setting = useSetting(path, undefined, approve);
  const [typed, setTyped] = useState<string>();
  const form: FieldFormat = FIELD_FORMATS[formName];
  const saved = setting.value === undefined ? "" : form.show(setting.value);
  const multiline = formName === "paragraph" || formName === "list";
  const secret = formName === "secret";

  function discard(): void {
    setTyped(undefined);
    setting.setError(undefined);
  }

  async function save(): Promise<void> {
    const text = typed?.trim();
    if (text === undefined) return;
    if (text === saved) return discard();
    const cleared = setting.origin === "openclaw.json" ? form.empty : null;
    const value = text ? form.read(text) : cleared;
    if (value === undefined) return setting.setError("This is set in openclaw.json. Type a value to use in its place.");
    if (await setting.set(value)) setTyped((latest) => (latest === typed ? undefined : latest));
  }

  const field = {
    value: typed ?? saved,
    placeholder: secret && setting.value ? "Set, and not shown" : placeholder,
    onChange: (event: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) => setTyped(event.target.value),
    onBlur: save,
    onKeyDown(event: KeyboardEvent): void {
      if (event.nativeEvent.isComposing) return;
      if (event.key === "Enter" && !multiline) void save();
      if (event.key === "Escape") discard();
    },
  };
  const resettable = {
    ...setting,
    set(value: unknown): Promise<boolean> {
      discard();
      return setting.set(value);
    },
  };
  return (
    <SettingRow {...words} setting={resettable} stacked={multiline}>
      {(control) =>
        multiline ? (
          <TextArea {...control} {...field} className="field-sizing-content max-h-60 min-h-13" />
        ) : (
          <TextField
            {...control}
            {...field}
            type={secret ? "password" : "text"}
            autoComplete="off"
            className={clsx(secret || formName === "text" ? "w-56!" : "figures w-28! text-end")}
          />
        )
      }
    </SettingRow>
  );
}
