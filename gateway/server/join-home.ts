import { GatewayError } from "../contract/errors.ts";
import type { GatewayClient, GatewayEvent, MethodName, Params, Result } from "../contract/gateway.ts";
import { NotStartedError } from "../shared/channel-client.ts";
import { createListeners } from "../shared/listeners.ts";
import { socketAddress } from "./socket-address.ts";
import { connectToSocket, isListening } from "./socket-client.ts";
import type { SocketServer } from "./socket-server.ts";

export interface OwnGateway extends GatewayClient {
  close(): Promise<void>;
}

export interface JoinOptions {
  home: string;
  /** Opens a gateway in this process. Called only while no other process answers for the home. */
  open(yieldTo: () => Promise<boolean>): Promise<OwnGateway>;
  /** For the app and `serve`: answer on the socket from the start, and take over as soon as an owner leaves. */
  listen?: boolean;
  env?: NodeJS.ProcessEnv;
}

export interface JoinedHome extends GatewayClient {
  /** Whether calls now run in this process. */
  isOwner(): Promise<boolean>;
  /** For a long command: answer others on the socket meanwhile, and finish their calls before closing. */
  share(): Promise<void>;
  close(): Promise<void>;
}

interface Link {
  gateway: OwnGateway;
  own: boolean;
  server?: SocketServer;
  /** The owner left first, or another process began to answer while this one waited for the home's lock. */
  neverStarted(error: unknown): boolean;
}

/** A home's one gateway, in whichever process that is. A call that its owner never started goes to the next. */
export async function joinHome({ home, open, listen = false, env }: JoinOptions): Promise<JoinedHome> {
  const address = socketAddress(home, env);
  const events = createListeners<GatewayEvent>();
  let sharing = listen;
  let closed = false;
  let current: Promise<Link> | undefined;

  async function findOwner(): Promise<Link> {
    const remote = await connectToSocket(address);
    if (remote) {
      remote.subscribe(events.emit);
      return { gateway: remote, own: false, neverStarted: (error) => error instanceof NotStartedError };
    }
    let yielded = false;
    const gaveWay = (error: unknown): boolean => yielded && error instanceof GatewayError && error.code === "busy";
    let link: Link | undefined;
    try {
      const gateway = await open(async () => {
        yielded = !link?.server && (await isListening(address));
        return yielded;
      });
      link = { gateway, own: true, neverStarted: gaveWay };
    } catch (error) {
      // Creating a home is a write, so even opening can meet the lock.
      if (gaveWay(error)) return findOwner();
      throw error;
    }
    link.gateway.subscribe(events.emit);
    return sharing ? serve(link) : link;
  }

  async function serve(link: Link): Promise<Link> {
    if (!link.own || link.server) return link;
    const { listenOnSocket } = await import("./socket-server.ts");
    try {
      link.server = await listenOnSocket(link.gateway, address);
    } finally {
      if (!link.server) await link.gateway.close();
    }
    return link.server ? link : findOwner();
  }

  function follow(next: Promise<Link>): Promise<Link> {
    current = next;
    next.then(
      async ({ gateway }) => {
        if (!("closed" in gateway)) return;
        await gateway.closed;
        if (closed || !listen) return;
        // A failure here is met again, and reported, by the next call.
        await replace(next).catch(() => undefined);
        for (const type of ["home.changed", "sessions.changed"] as const) events.emit({ type });
        events.emit({ type: "activity", activities: [] });
      },
      () => {
        if (current === next) current = undefined;
      },
    );
    return next;
  }

  function owner(): Promise<Link> {
    if (closed) return Promise.reject(new GatewayError("disconnected", "The data folder has been closed."));
    return current ?? follow(findOwner());
  }

  function replace(stale: Promise<Link>): Promise<Link> {
    if (current !== stale) return owner();
    return follow(stale.then(({ gateway }) => gateway.close()).then(findOwner));
  }

  async function call<Name extends MethodName>(method: Name, params: Params<Name>): Promise<Result<Name>> {
    for (let attempt = owner(); ; attempt = replace(attempt)) {
      const link = await attempt;
      try {
        return await link.gateway.call(method, params);
      } catch (error) {
        if (!link.neverStarted(error)) throw error;
      }
    }
  }

  await owner();
  return {
    call,
    subscribe: events.subscribe,
    isOwner: async () => (await owner()).own,
    async share() {
      sharing = true;
      await follow(owner().then(serve));
    },
    async close() {
      const last = current;
      closed = true;
      current = undefined;
      const link = await last?.catch(() => undefined);
      if (!listen) await link?.server?.idle();
      await Promise.all([link?.server?.close(), link?.gateway.close()]);
    },
  };
}
