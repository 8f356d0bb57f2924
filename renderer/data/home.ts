import type { Action, Activity, HomeStatus } from "../../gateway/contract/home.ts";
import { useGatewayPart, useGatewayQuery } from "./queries.ts";

export function useHomeStatus(): HomeStatus | undefined {
  return useGatewayQuery("home.status", {}).data;
}

/** The id of a draft that belongs to the open home. */
export function useDraftId(subject: string): string {
  const home = useHomeStatus();
  return `${home?.host} ${home?.path} ${subject}`;
}

/** Why the open home cannot do this now, if it cannot. */
export function useUnavailable(action: Action): string | undefined {
  return useHomeStatus()?.unavailable[action];
}

export function useActivities(): Activity[] {
  return useGatewayQuery("activity.list", {}).data ?? [];
}

/** The first piece of work in progress that matches. */
export function useActivity({ key, kind }: Partial<Pick<Activity, "key" | "kind">>): Activity | undefined {
  const matches = (activity: Activity): boolean => (!key || activity.key === key) && (!kind || activity.kind === kind);
  return useGatewayPart("activity.list", {}, (all) => all.find(matches));
}
