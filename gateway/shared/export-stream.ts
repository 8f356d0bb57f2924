import type { GatewayClient } from "../contract/gateway.ts";

/** The pieces of an export that has been started. Leaving early cancels it. */
export async function* readExport(gateway: GatewayClient, exportId: string): AsyncGenerator<string> {
  let done = false;
  try {
    while (!done) {
      const piece = await gateway.call("export.read", { exportId });
      done = piece.done;
      yield piece.text;
    }
  } finally {
    if (!done) await gateway.call("export.cancel", { exportId }).catch(() => undefined);
  }
}
