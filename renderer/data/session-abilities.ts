import type { Action } from "../../gateway/contract/home.ts";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { useView } from "../state/view.ts";
import { useHomeStatus } from "./home.ts";
import { useGatewayQuery } from "./queries.ts";

/** Why this cannot be done with a session now, if it cannot. By default, with the open one. */
export function useSessionUnavailable(action: Action, session?: SessionSummary): string | undefined {
  const key = useView((view) => (session ? undefined : view.key));
  const open = useGatewayQuery("sessions.get", key ? { key } : undefined).data;
  const ofHome = useHomeStatus()?.unavailable;
  return ((session ?? open)?.unavailable ?? ofHome)?.[action];
}
