import { useEffect, useEffectEvent, useState } from "react";
import type { SessionGroup, SessionPage } from "../../gateway/contract/sessions.ts";
import { useGateway } from "../data/connection.ts";
import { indexOfKey, type Section } from "../data/listing.ts";
import { usePreferences } from "../state/preferences.ts";
import { useView } from "../state/view.ts";
import { showError } from "../ui/toast.tsx";

export function setGroupOpen(group: SessionGroup, open: boolean): void {
  usePreferences.setState(({ openGroups }) => ({ openGroups: { ...openGroups, [group]: open } }));
}

interface ListControls {
  sections: Section[] | undefined;
  /** False while the rows are still those of an earlier filter or fold. */
  settled: boolean;
  filter: string;
  clearFilter(): void;
}

/**
 * The row to scroll to when a session is opened, as a new object each time. One that was opened from elsewhere may be
 * in a folded group, beyond the loaded rows, or left out by the filter.
 */
export function useOpenedRow({ sections, settled, filter, clearFilter }: ListControls): { index: number } | undefined {
  const gateway = useGateway();
  const key = useView((view) => (view.screen === "sessions" ? view.key : undefined));
  const [sought, setSought] = useState<SessionPage["located"]>();
  const [row, setRow] = useState<{ index: number }>();

  const seek = useEffectEvent(async (locate: string) => {
    const index = indexOfKey(sections ?? [], locate);
    if (index !== undefined) return setRow({ index });
    const ask = async (text: string): Promise<SessionPage["located"]> =>
      (await gateway.call("sessions.list", { filter: text, limit: 0, locate })).located;
    const filtered = filter ? await ask(filter) : undefined;
    const located = filtered ?? (await ask(""));
    if (!located || useView.getState().key !== locate) return;
    if (filter && !filtered) clearFilter();
    if (!filtered) setGroupOpen(located.group, true);
    setSought(located);
  });
  useEffect(() => {
    setSought(undefined);
    if (key) seek(key).catch(showError);
  }, [key]);

  const section = sought && sections?.find(({ group, shown }) => group === sought.group && shown > sought.position);
  const index = settled && section ? section.start + 1 + sought.position : undefined;
  useEffect(() => {
    if (index === undefined) return;
    setRow({ index });
    setSought(undefined);
  }, [index]);
  return row;
}
