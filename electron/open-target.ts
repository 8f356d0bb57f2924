import { existsSync, statSync } from "node:fs";
import type { RemoteAddress } from "../gateway/contract/desktop.ts";
import { GatewayError, toWireError } from "../gateway/contract/errors.ts";
import { openGateway } from "../gateway/gateway.ts";
import { chooseHome, rememberHome } from "../gateway/home/choose.ts";
import { ownHome } from "../gateway/host/user-folders.ts";
import { ensureSample, sampleHome } from "../gateway/sample/ensure-sample.ts";
import { joinHome, type OwnGateway } from "../gateway/server/join-home.ts";
import { hasProgramSessions } from "../gateway/sources/programs.ts";
import { type Opening, type OpenState, opensAlone, type Target } from "./gateway-thread.ts";

interface Opened {
  opening: Opening;
  gateway?: OwnGateway;
}

/** Runs in the gateway's thread. Never rejects: a failure is one kind of opening. */
export async function openTarget(target: Target, onState: (state: OpenState) => void): Promise<Opened> {
  let home = "";
  try {
    if (target.kind === "remote") return await openRemote(target.remote, target.token, onState);
    const found = await findHome(target);
    if (!found) return { opening: { status: "no-home" } };
    home = found;
    const create = target.kind === "own";
    // With no home yet, the window can still show other programs' sessions. The first write makes one.
    if (!create && (home !== ownHome() || existsSync(home))) requireFolder(home);
    const isSample = home === sampleHome();
    const withPrograms = !isSample && !opensAlone(target);
    const gateway = await joinHome({
      home,
      listen: true,
      open: (yieldTo) => openGateway({ home, create, withPrograms, resident: true, lazy: true, yieldTo }),
    });
    // A look at the sample must not hide the user's own sessions from the next launch, or from the command line.
    if (!isSample || !(await findHome({ kind: "usual" })))
      await rememberHome(home).catch((error) => console.error("Could not save the recent data folders:", error));
    return { opening: { status: "local", home, isSample }, gateway };
  } catch (error) {
    return { opening: { status: "failed", home, error: toWireError(error) } };
  }
}

async function findHome(target: Exclude<Target, { kind: "remote" }>): Promise<string | undefined> {
  if (target.kind === "own") return ownHome();
  if (target.kind === "sample") return ensureSample();
  const { path, exists, source } = chooseHome(target.kind === "home" ? target.path : undefined);
  return exists || source === "given" || hasProgramSessions(process.env) ? path : undefined;
}

function requireFolder(path: string): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new GatewayError("not-found", `The folder ${path} does not exist.`);
  if (!stats.isDirectory())
    throw new GatewayError("invalid", `${path} is a file. A data folder is the one that holds agents/.`);
}

async function openRemote(
  { kind, url }: RemoteAddress,
  token: string | undefined,
  onState: (state: OpenState) => void,
): Promise<Opened> {
  // The address that `serve` prints holds the token, which must not come back to the page.
  const { origin, pathname } = new URL(url);
  const remote = { kind, url: origin + pathname };
  const opening: Opening = { status: "remote", remote, connection: "connected" };
  if (kind === "openclaw") {
    const { openRemoteOpenClaw } = await import("../gateway/sources/openclaw/open-remote.ts");
    const gateway = await openRemoteOpenClaw({
      url,
      token,
      resident: true,
      onConnection: (connection) => onState({ status: "remote", remote, connection }),
    });
    return { opening, gateway };
  }
  const { connectWebSocket } = await import("../gateway/shared/websocket-client.ts");
  const client = await connectWebSocket({ url, token });
  client.onState((connection) => connection !== "closed" && onState({ status: "remote", remote, connection }));
  return { opening, gateway: { ...client, close: async () => client.close() } };
}
