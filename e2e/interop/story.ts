import { type Gateway, openGateway } from "../../gateway/gateway.ts";
import { test as base } from "../support/app.ts";
import { type ModelServer, startModelServer } from "../support/model-server.ts";
import { Peer, type PeerOptions } from "./peers.ts";

export { expect } from "../support/app.ts";

export type CreatePeer = (options: Partial<PeerOptions> & Pick<PeerOptions, "version">) => Promise<Peer>;

interface Fixtures {
  model: ModelServer;
  /** An OpenClaw on the app's home, configured and not yet started. */
  createPeer: CreatePeer;
  /** Our gateway on the same home, in this process. */
  openOurs(): Promise<Gateway>;
}

/** A story with a real OpenClaw. Whatever it starts is stopped after it. */
export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  async model({}, use) {
    const model = await startModelServer();
    await use(model);
    await model.close();
  },
  async createPeer({ app, model }, use) {
    const peers: Peer[] = [];
    await use(async (options) => {
      const peer = await Peer.create({ home: app.home, model, ...options });
      peers.push(peer);
      return peer;
    });
    await app.quit();
    for (const peer of peers) await peer.dispose();
  },
  async openOurs({ app }, use) {
    const gateways: Gateway[] = [];
    await use(async () => {
      const gateway = await openGateway({ home: app.home, env: app.env, create: true });
      gateways.push(gateway);
      return gateway;
    });
    for (const gateway of gateways) await gateway.close();
  },
});
