import { useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { messageOf } from "../../gateway/contract/errors.ts";
import type { SettingsView } from "../../gateway/contract/home.ts";
import { useGateway } from "../data/connection.ts";
import { useUnavailable } from "../data/home.ts";
import { useGatewayQuery } from "../data/queries.ts";

/** Dotted, or in parts where a name may itself hold a dot. */
export type SettingPath = string | string[];
export type SettingChange = [path: SettingPath, value: unknown];

export interface BoundSetting {
  value: unknown;
  /** Absent for a default. */
  origin?: SettingsView["origins"][string];
  unavailable?: string;
  error?: string;
  setError(error: string | undefined): void;
  /** Resolves with false if the value was refused with an error. Null takes the value out of tidemark.json. */
  set(value: unknown): Promise<boolean>;
}

function partsOf(path: SettingPath): string[] {
  return typeof path === "string" ? path.split(".") : path;
}

export function useSettings(): SettingsView | undefined {
  return useGatewayQuery("settings.get", {}).data;
}

/** Gives the function that saves several values, all or none. */
export function useSaveSettings(): (...changes: SettingChange[]) => Promise<void> {
  const gateway = useGateway();
  const queries = useQueryClient();
  return async (...changes) => {
    const params = { changes: changes.map(([path, value]) => ({ path: partsOf(path), value })) };
    queries.setQueryData(["settings.get", {}], await gateway.call("settings.set", params));
  };
}

/** Asked before a value is saved. */
export type Approve = (path: string[], value: unknown) => Promise<boolean>;

/** `toChanges` is for a value that cannot be saved alone. */
export function useSetting(
  path: SettingPath,
  toChanges = (value: unknown): SettingChange[] => [[path, value]],
  approve?: Approve,
): BoundSetting {
  const settings = useSettings();
  const save = useSaveSettings();
  const [error, setError] = useState<string>();
  const name = partsOf(path).join(".");
  return {
    value: settings?.values[name],
    origin: settings?.origins[name],
    unavailable: useUnavailable("configure"),
    error,
    setError,
    async set(value) {
      try {
        if (!approve || (await approve(partsOf(path), value))) await save(...toChanges(value));
        setError(undefined);
        return true;
      } catch (failure) {
        // Beside its field, the file and the key go without saying.
        const [, expected] = messageOf(failure).split(`: ${name} should be `);
        setError(expected ? `This should be ${expected}` : messageOf(failure));
        return false;
      }
    },
  };
}
