import { app } from "electron";
import type { GatewayHost } from "./gateway-host.ts";
import { confirmLeaving } from "./running-work.ts";
import type { AppWindow } from "./window.ts";

/** However the app is asked to end, the gateway closes first: its writes finish and its locks are released. */
export function quitSafely(host: GatewayHost, window: AppWindow): void {
  let stage: "running" | "closing" | "closed" = "running";

  async function quit(): Promise<void> {
    if (stage !== "running") return;
    stage = "closing";
    await host.close();
    stage = "closed";
    app.quit();
  }

  function askFirst(event: { preventDefault(): void }): void {
    if (stage === "closed") return;
    event.preventDefault();
    if (stage === "running") void confirmLeaving(host, window, "Quit").then((agreed) => (agreed ? quit() : undefined));
  }

  app.on("before-quit", askFirst);
  if (process.platform === "darwin") {
    // Listening is what keeps the app, and its schedules, running without a window.
    app.on("window-all-closed", () => undefined);
  } else {
    app.on("browser-window-created", (_, created) => created.on("close", askFirst));
  }
  // Nobody may be there to answer a dialog.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, quit);
}
