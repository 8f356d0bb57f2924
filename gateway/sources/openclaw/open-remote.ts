import { join } from "node:path";
import type { GatewayOptions } from "../../core.ts";
import { type Gateway, openGateway } from "../../gateway.ts";
import { homeId, userFolders } from "../../host/user-folders.ts";
import { remoteAddress } from "./link/address.ts";

type RemoteConnection = "connected" | "reconnecting" | "unauthorised";

export interface RemoteOpenClawOptions extends Pick<GatewayOptions, "env" | "resident"> {
  url: string;
  /** Without one, the token that this gateway issued to this device last time. */
  token?: string;
  onConnection?(connection: RemoteConnection): void;
}

/** Serves the contract from an OpenClaw gateway alone. Rejects, saying what to do, if that does not let us in. */
export async function openRemoteOpenClaw({
  url,
  token,
  onConnection,
  ...options
}: RemoteOpenClawOptions): Promise<Gateway> {
  const remote = remoteAddress(url, token);
  // Never made: it only gives this gateway's log, index and pairing a name of their own.
  const home = join(userFolders(options.env).cache, "remote", homeId(remote.url));
  const gateway = await openGateway({ ...options, home, remote });
  try {
    await gateway.call("openclaw.connect", {});
  } catch (error) {
    await gateway.close();
    throw error;
  }
  gateway.subscribe(async ({ type }) => {
    if (type !== "home.changed" || gateway.core.closing.aborted) return;
    const { connection } = await gateway.call("openclaw.status", {});
    const lost = connection === "refused" ? "unauthorised" : "reconnecting";
    onConnection?.(connection === "connected" ? connection : lost);
  });
  return gateway;
}
