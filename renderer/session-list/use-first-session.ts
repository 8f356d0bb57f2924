import { useEffect } from "react";
import { useGateway } from "../data/connection.ts";
import { useHomeStatus } from "../data/home.ts";
import { GROUPS, type Listing } from "../data/listing.ts";
import { usePreferences } from "../state/preferences.ts";
import { useView } from "../state/view.ts";

/** While no session is open, opens the one last shown in this home, or else the first in the list. */
export function useFirstSession(listing: Listing | undefined): void {
  const gateway = useGateway();
  const home = useHomeStatus();
  const key = useView((view) => view.key);
  const homeId = home && `${home.host}:${home.path}`;
  const firstKey = listing && GROUPS.flatMap((group) => listing[group].sessions)[0]?.key;

  useEffect(() => {
    if (!homeId) return;
    if (key)
      return void usePreferences.setState(({ lastSessions }) => ({ lastSessions: { ...lastSessions, [homeId]: key } }));
    if (!firstKey) return;
    const open = (first: string): void => useView.setState((view) => ({ key: view.key ?? first }));
    const last = usePreferences.getState().lastSessions[homeId];
    if (!last) return open(firstKey);
    let wanted = true;
    gateway.call("sessions.get", { key: last }).then(
      () => wanted && open(last),
      () => wanted && open(firstKey),
    );
    return () => {
      wanted = false;
    };
  }, [gateway, homeId, key, firstKey]);
}
