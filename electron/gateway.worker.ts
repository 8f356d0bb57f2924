import { parentPort, workerData } from "node:worker_threads";
import { keepCompiledCode } from "../gateway/runtime/compile-cache.ts";
import { serveChannel } from "../gateway/server/serve-channel.ts";
import type { FromThread, ToThread } from "./gateway-thread.ts";
import { channelOver } from "./port-channel.ts";
import { yieldCoresToWindow } from "./priority.ts";

function tell(news: FromThread): void {
  parentPort?.postMessage(news);
}

async function hostGateway(): Promise<void> {
  const { openTarget } = await import("./open-target.ts");
  const { opening, gateway } = await openTarget(workerData, (state) => tell({ type: "state", state }));
  tell({ type: "opened", opening });

  // With no gateway the thread ends here, which closes any port that is waiting for it.
  if (!gateway) process.exit();

  // Reads the stores while the page is still loading. The page's own call reports any failure.
  if (opening.status === "local") gateway.call("sessions.list", {}).catch(() => undefined);

  gateway.subscribe((event) => (event.type === "activity" || event.type === "attention.rulesLost") && tell(event));
  parentPort?.on("message", async (message: ToThread) => {
    if (message.type === "connect") return void serveChannel(gateway, channelOver(message.port));
    await gateway.close();
    process.exit();
  });
}

yieldCoresToWindow();
keepCompiledCode();
void hostGateway();
