import type { Query, QueryClient } from "@tanstack/react-query";
import type { GatewayEvent, MethodName } from "../../gateway/contract/gateway.ts";

export type EventType = GatewayEvent["type"];

/** By method, or else by the part of its name before the dot. */
const REFRESHED_BY: Record<string, EventType[]> = {
  home: ["home.changed"],
  settings: ["home.changed"],
  sessions: ["sessions.changed", "home.changed"],
  sources: ["sessions.changed", "home.changed"],
  "sessions.timeline": ["sessions.changed", "transcript.changed"],
  transcript: ["transcript.changed"],
  "transcript.image": [],
  usage: ["usage.changed", "home.changed"],
  context: ["transcript.changed", "sessions.changed", "home.changed", "protect.changed"],
  compaction: ["transcript.changed", "home.changed", "rules.changed", "protect.changed"],
  rules: ["transcript.changed", "home.changed", "rules.changed", "protect.changed"],
  protect: ["protect.changed", "home.changed"],
};

export function defaultRefreshEvents(method: MethodName): EventType[] {
  return REFRESHED_BY[method] ?? REFRESHED_BY[method.slice(0, method.indexOf("."))] ?? [];
}

function concerns(event: GatewayEvent, query: Query): boolean {
  if (!(query.meta?.refreshOn as EventType[] | undefined)?.includes(event.type)) return false;
  const key = (query.queryKey[1] as { key?: string } | undefined)?.key;
  const about = event as { key?: string; keys?: string[] };
  if (key === undefined) return true;
  return about.keys?.includes(key) ?? (about.key === undefined || about.key === key);
}

/**
 * Returns the listener that refreshes the queries which an event concerns. One that is being fetched finishes
 * first and is then fetched once more, so a stream of events neither starves it nor leaves it stale.
 */
export function createRefresher(queries: QueryClient): (event: GatewayEvent) => void {
  const waiting = new WeakSet<Query>();

  function refresh(query: Query): void {
    if (query.state.fetchStatus === "fetching") waiting.add(query);
    else void queries.invalidateQueries({ predicate: (other) => other === query });
  }

  queries.getQueryCache().subscribe(({ query }) => {
    if (query.state.fetchStatus === "idle" && waiting.delete(query)) queueMicrotask(() => refresh(query));
  });

  return (event) => {
    if (event.type === "activity") queries.setQueryData(["activity.list", {}], event.activities);
    for (const query of queries.getQueryCache().getAll()) if (concerns(event, query)) refresh(query);
  };
}
