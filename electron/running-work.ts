import { once } from "node:events";
import { dialog } from "electron";
import type { Activity } from "../gateway/contract/home.ts";
import { createChannelClient } from "../gateway/shared/channel-client.ts";
import type { GatewayHost } from "./gateway-host.ts";
import { createNotifier } from "./notifications.ts";
import { channelOver } from "./port-channel.ts";
import type { AppWindow } from "./window.ts";

/** Indexing is absent: nobody waits for it, and it resumes by itself. */
const WORK_NAMES: Partial<Record<Activity["kind"], string>> = {
  turn: "The agent’s turn",
  compaction: "Compaction",
  flush: "Saving notes to memory",
  cleanup: "Cleanup",
};

function matters({ kind }: Activity): boolean {
  return kind in WORK_NAMES;
}

async function titleOf(host: GatewayHost, key: string): Promise<string> {
  const port = host.connect();
  try {
    return (await createChannelClient(channelOver(port)).call("sessions.get", { key })).title;
  } catch {
    return key;
  } finally {
    port.close();
  }
}

/** Before quitting or switching homes: whether to go ahead. The user may choose to let running work finish first. */
export async function confirmLeaving(host: GatewayHost, window: AppWindow, verb: "Quit" | "Switch"): Promise<boolean> {
  const running = host.activities.filter(matters);
  // A remote gateway carries on without us.
  if (running.length === 0 || host.current.status !== "local") return true;

  const lines = await Promise.all(
    running.map(async ({ kind, key }) =>
      key ? `${WORK_NAMES[kind]} in “${await titleOf(host, key)}”` : WORK_NAMES[kind],
    ),
  );
  const [wait, stop, cancel] = [0, 1, 2];
  const { response } = await dialog.showMessageBox(window.show(), {
    type: "question",
    message: "Work is still running",
    detail: [
      ...lines,
      "\nIf you stop it, everything saved so far is kept, and an unfinished compaction changes nothing.",
    ].join("\n"),
    buttons: [`${verb} When Done`, `Stop and ${verb}`, "Cancel"],
    defaultId: wait,
    cancelId: cancel,
  });
  if (response === wait) while (host.activities.some(matters)) await once(host, "activities");
  return response === wait || response === stop;
}

/** Says when work that the user saw start has ended behind their back. Scheduled work that they never saw stays quiet. */
export function notifyOfEndedWork(host: GatewayHost, window: AppWindow): void {
  const watched = new Map<string, Activity>();
  const notify = createNotifier(window);

  async function notifyOfEnd({ kind, key }: Activity): Promise<void> {
    notify(`${WORK_NAMES[kind]} has ended`, key ? await titleOf(host, key) : "", key);
  }

  host.on("replaced", () => watched.clear());
  host.on("activities", (activities) => {
    // By session: a compaction inside a turn is not the end of what the user is waiting for.
    const running = new Map(activities.filter(matters).map((activity) => [activity.key ?? activity.id, activity]));
    for (const [subject, activity] of watched) {
      if (running.has(subject)) continue;
      watched.delete(subject);
      if (!window.isFocused()) void notifyOfEnd(activity);
    }
    if (!window.isFocused()) return;
    for (const [subject, activity] of running) watched.set(subject, watched.get(subject) ?? activity);
  });
}
