import { parentPort, workerData } from "node:worker_threads";
import { serveChannel } from "../gateway/server/serve-channel.ts";
import type { FromThread, ToThread } from "./gateway-thread.ts";
import { openTarget } from "./open-target.ts";
import { channelOver } from "./port-channel.ts";

function tell(news: FromThread): void {
  parentPort?.postMessage(news);
}

const { opening, gateway } = await openTarget(workerData, (state) => tell({ type: "state", state }));
tell({ type: "opened", opening });

// With no gateway the thread ends here, which closes any port that is waiting for it.
if (!gateway) process.exit();

gateway.subscribe((event) => event.type === "activity" && tell(event));
parentPort?.on("message", async (message: ToThread) => {
  if (message.type === "connect") return void serveChannel(gateway, channelOver(message.port));
  await gateway.close();
  process.exit();
});
