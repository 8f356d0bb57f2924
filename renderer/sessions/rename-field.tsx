import { type ReactNode, useRef } from "react";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { TextField } from "../ui/fields.tsx";
import { useOrganise } from "./use-organise.ts";

/** Enter or leaving the field saves, Escape cancels, and an empty name brings back the automatic title. */
export function RenameField({ session, onDone }: { session: SessionSummary; onDone(): void }): ReactNode {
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
      }}
    />
  );
}
