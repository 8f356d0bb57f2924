import { Notification } from "electron";
import type { GatewayHost } from "./gateway-host.ts";
import type { AppWindow } from "./window.ts";

/** Shows the system's notifications. A click brings the window forward, on the session that is named. */
export function createNotifier(window: AppWindow): (title: string, body: string, key?: string) => void {
  // A notification that has been garbage-collected no longer hears its click.
  let shown: Notification | undefined;
  return (title, body, key) => {
    if (!Notification.isSupported()) return;
    shown = new Notification({ title, body });
    shown.on("click", () => {
      window.show();
      if (key) window.send({ type: "showSession", key });
    });
    shown.show();
  };
}

/** While the window has the focus, the page says it. */
export function notifyOfLostRules(host: GatewayHost, window: AppWindow): void {
  const notify = createNotifier(window);
  host.on("rulesLost", ({ key, title, reason }) => window.isFocused() || notify(title, reason, key));
}
