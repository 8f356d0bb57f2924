import { type ReactNode, type RefObject, useRef } from "react";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { TextField } from "../ui/fields.tsx";
import { useOrganise } from "./use-organise.ts";

interface RenameFieldProps {
  session: SessionSummary;
  onDone(): void;
  /** Gets the focus back after Enter or Escape. */
  home: RefObject<HTMLElement | null>;
}

/** Enter or leaving the field saves, Escape cancels, and an empty name brings back the automatic title. */
export function RenameField({ session, onDone, home }: RenameFieldProps): ReactNode {
  const { rename } = useOrganise();
  const finished = useRef(false);

  function finish(label?: string): void {
    if (finished.current) return;
    finished.current = true;
    if (label !== undefined) rename(session, label);
    onDone();
  }

  return (
    <TextField
      aria-label="Session name"
      autoFocus
      maxLength={512}
      defaultValue={session.title}
      onFocus={(event) => event.target.select()}
      onBlur={(event) => finish(event.target.value)}
      onKeyDown={({ key, currentTarget, nativeEvent }) => {
        if (nativeEvent.isComposing) return;
        if (key === "Enter") finish(currentTarget.value);
        if (key === "Escape") finish();
        if (finished.current) home.current?.focus();
      }}
    />
  );
}
