import type { QueryClient } from "@tanstack/react-query";
import { createStore, type StoreApi } from "zustand";
import type { DesktopClient, DesktopSnapshot } from "../../gateway/contract/desktop.ts";
import { runCommand } from "../commands/registry.ts";
import type { Connection } from "../data/connection.ts";
import { gatewayQuery } from "../data/queries.ts";
import { createQueryClient } from "../data/query-client.ts";
import { importFile } from "../home/import-file.ts";
import { listingQuery } from "../session-list/use-listing.ts";
import { usePreferences } from "../state/preferences.ts";
import { openSession, resetView } from "../state/view.ts";
import { clearToasts, showError } from "../ui/toast.tsx";

/** How long the first frame waits for the list. Drawing an empty one first would only delay it. */
const FIRST_DATA_MS = 100;

export interface DesktopApp extends Required<Connection> {
  queries: QueryClient;
  state: StoreApi<{ snapshot?: DesktopSnapshot; mayDraw?: boolean }>;
}

function isSnapshot(result: unknown): result is DesktopSnapshot {
  return typeof result === "object" && result !== null && "generation" in result;
}

/** Follows the desktop app from home to home. It asks for all that the first paint needs before React starts. */
export function followDesktop({ gateway, desktop }: Required<Connection>): DesktopApp {
  const queries = createQueryClient(gateway);
  const state: DesktopApp["state"] = createStore(() => ({}));

  function adopt(snapshot: DesktopSnapshot): void {
    const { generation } = state.getState().snapshot ?? snapshot;
    if (snapshot.generation < generation) return;
    if (snapshot.generation > generation) {
      queries.clear();
      resetView();
      // Their actions would reach the new home.
      clearToasts();
    }
    state.setState({ snapshot });
  }

  // A reply can overtake the event of the same change, which would then reset what the caller did in the new home.
  const call: DesktopClient["call"] = async (method, params) => {
    const result = await desktop.call(method, params);
    if (isSnapshot(result) && result.generation > (state.getState().snapshot?.generation ?? 0)) adopt(result);
    return result;
  };

  desktop.call("state", {}).then(adopt, showError);
  desktop.subscribe((event) => {
    if (event.type === "state") adopt(event.state);
    else if (event.type === "menu") void runCommand(event.command);
    else if (event.type === "importFile") importFile(gateway, event.path).catch(showError);
    else openSession({ key: event.key });
  });
  const firstData = Promise.all([
    queries.prefetchQuery({
      ...listingQuery(gateway, { filter: "" }, usePreferences.getState().openGroups, {}),
      gcTime: 5000,
    }),
    queries.prefetchQuery(gatewayQuery(gateway, "home.status", {})),
    queries.prefetchQuery(gatewayQuery(gateway, "sources.list", {})),
  ]);
  const patience = new Promise((resolve) => setTimeout(resolve, FIRST_DATA_MS));
  void Promise.race([firstData, patience]).then(() => state.setState({ mayDraw: true }));
  return { gateway, desktop: { ...desktop, call }, queries, state };
}
