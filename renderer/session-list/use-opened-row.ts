import { useEffect, useEffectEvent, useState } from "react";
import type { GatewayClient } from "../../gateway/contract/gateway.ts";
import type { SessionGroup, SessionPage } from "../../gateway/contract/sessions.ts";
import { useGateway } from "../data/connection.ts";
import { indexOfKey, indexOfPosition, type ListSection } from "../data/listing.ts";
import { usePreferences } from "../state/preferences.ts";
import { useView } from "../state/view.ts";
import { showError } from "../ui/toast.tsx";
import type { ListFilter } from "./use-listing.ts";
import type { Expansion } from "./use-subtrees.ts";

export function setGroupOpen(group: SessionGroup, open: boolean): void {
  usePreferences.setState(({ openGroups }) => ({ openGroups: { ...openGroups, [group]: open } }));
}

interface ListControls extends Pick<Expansion, "setUnfolded"> {
  sections: ListSection[] | undefined;
  /** False while the rows are still those of an earlier filter or fold. */
  settled: boolean;
  scope: ListFilter;
  clearScope(): void;
}

type ListPosition = NonNullable<SessionPage["located"]>;

/** A session's row, or the row of the parent that it sits under, with the parents on the way there. */
async function locateRow(
  gateway: GatewayClient,
  scope: ListFilter,
  key: string,
  parents: string[] = [],
): Promise<(ListPosition & { parents: string[] }) | undefined> {
  const { located } = await gateway.call("sessions.list", { ...scope, limit: 0, locate: key });
  if (located) return { ...located, parents };
  if (scope.filter) return undefined;
  const session = await gateway.call("sessions.get", { key }).catch(() => undefined);
  const parentKey = session?.kind === "subagent" ? session.parentKey : undefined;
  if (!parentKey || parents.includes(parentKey)) return undefined;
  return locateRow(gateway, scope, parentKey, [...parents, parentKey]);
}

/**
 * The row to scroll to when a session is opened, as a new object each time. One that was opened from elsewhere may be
 * in a folded group, under a folded parent, beyond the loaded rows, or out of the scope.
 */
export function useOpenedRow(controls: ListControls): { index: number } | undefined {
  const { sections, settled, scope, clearScope, setUnfolded } = controls;
  const gateway = useGateway();
  const key = useView((view) => (view.screen === "sessions" ? view.key : undefined));
  const [sought, setSought] = useState<ListPosition & { parents: string[] }>();
  const [row, setRow] = useState<{ index: number }>();

  const seek = useEffectEvent(async (locate: string) => {
    const index = indexOfKey(sections ?? [], locate);
    if (index !== undefined) return setRow({ index });
    const inScope = await locateRow(gateway, scope, locate);
    const located = inScope ?? (await locateRow(gateway, { filter: "", sort: scope.sort }, locate));
    if (!located || useView.getState().key !== locate) return;
    if (!inScope) clearScope();
    // A filter shows every group, and leaves the folds as they were.
    if (!inScope || !scope.filter) setGroupOpen(located.group, true);
    for (const parent of located.parents) setUnfolded(parent, true);
    setSought(located);
  });
  useEffect(() => {
    setSought(undefined);
    if (key) seek(key).catch(showError);
  }, [key]);

  const section = sought && sections?.find(({ group, shown }) => group === sought.group && shown > sought.position);
  let index: number | undefined;
  if (settled && section)
    index = sought.parents.length > 0 ? indexOfKey([section], key) : indexOfPosition(section, sought.position);
  useEffect(() => {
    if (index === undefined) return;
    setRow({ index });
    setSought(undefined);
  }, [index]);
  return row;
}
