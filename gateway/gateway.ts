import { fromWireError, GatewayError, toWireError } from "./contract/errors.ts";
import type { GatewayClient, Handlers, MethodName } from "./contract/gateway.ts";
import { homeMethods } from "./contract/home.ts";
import { describeIssues, type MethodDeclaration } from "./contract/method.ts";
import { sessionMethods } from "./contract/sessions.ts";
import { sourceMethods } from "./contract/sources.ts";
import { usageMethods } from "./contract/usage.ts";
import type { Core, Feature, GatewayOptions } from "./core.ts";
import { homeHandlers } from "./home/handlers.ts";
import type { Log } from "./host/log.ts";
import { openCore } from "./open-core.ts";
import { createSources } from "./sources/feature.ts";
import { attachToOpenClaw } from "./sources/openclaw/attachment.ts";
import type { OpenClawOptions } from "./sources/openclaw/sources.ts";
import { sessionHandlers } from "./views/list/handlers.ts";
import { usageHandlers } from "./views/usage/handlers.ts";

export interface Gateway extends GatewayClient {
  readonly home: string;
  readonly log: Log;
  /** For code in the same process that works below the contract. */
  readonly core: Core;
  /** Stops running work, lets it record where it stopped, and gives up the home. */
  close(): Promise<void>;
}

/** The methods that can be called so far. */
interface Served {
  methods: Record<string, MethodDeclaration>;
  handlers: Partial<Handlers>;
}

type AnyHandler = (params: unknown) => Promise<unknown>;

/** How long a lazy gateway that stays open waits for a call that needs its features, before it starts them anyway. */
const FEATURES_WAIT_MS = 1000;

/** These need no feature, so a command or a window that is only listing sessions need not wait for any to load. */
const LISTING = new Set<MethodName>([
  "activity.list",
  "home.status",
  "sessions.list",
  "sessions.records",
  "sources.list",
  "usage.report",
]);

/** Opens a home and serves the contract on it. Nothing in the home changes until a method asks for that. */
export async function openGateway(options: GatewayOptions & OpenClawOptions): Promise<Gateway> {
  const closing = new AbortController();
  const { core, sources, ...base } = openCore(options, closing.signal);
  const home = homeHandlers(core);
  const attachment = attachToOpenClaw(core, sources, { remote: options.remote, ownStatus: home["home.status"] });
  const allSources = createSources({ ...core, remoteUrl: options.remote?.url });
  const basic = {
    ...base.handlers,
    ...allSources.handlers,
    ...home,
    ...sessionHandlers(core),
    ...usageHandlers(core),
    ...attachment.handlers,
  };
  const features: Feature[] = [attachment, allSources];
  const listing: Served = {
    methods: { ...homeMethods, ...sessionMethods, ...sourceMethods, ...usageMethods },
    handlers: basic,
  };
  let loading: Promise<Served> | undefined;
  let hasStarted = false;
  const running = new Set<Promise<unknown>>();

  function loadFeatures(): Promise<Served> {
    loading ??= import("./features.ts").then(({ createFeatures }) => {
      const created = createFeatures(core, { basic, sources, store: options.store, open: openGateway });
      features.push(...created.features);
      if (hasStarted) start(created.features);
      return created;
    });
    return loading;
  }

  function track<Result>(work: Promise<Result>): Promise<Result> {
    running.add(work);
    return work.finally(() => running.delete(work));
  }

  function start(parts: Feature[]): void {
    if (closing.signal.aborted) return;
    for (const part of parts) if (part.start) void track(part.start().catch(noteFailedStart));
  }

  function noteFailedStart(error: unknown): void {
    core.log.error("a part failed to start", { error: toWireError(error).message });
  }

  async function dispatch(method: MethodName, params: unknown): Promise<unknown> {
    try {
      if (closing.signal.aborted) throw new GatewayError("disconnected", "Tidemark has closed.");
      core.recounts.giveWay();
      const { methods, handlers } = !loading && LISTING.has(method) ? listing : await loadFeatures();
      return await (handlers[method] as AnyHandler)(checkParams(methods, method, params));
    } catch (error) {
      const wire = toWireError(error);
      if (wire.code === "internal" || wire.code === "storage") {
        const frames = listStackFrames(error);
        core.log.error("a call failed", { method, error: wire.code === "storage" ? wire.message : wire.code, frames });
      }
      throw fromWireError(wire);
    }
  }

  if (!options.lazy) await loadFeatures();
  if (options.create && !core.ownership.exists()) await core.ownership.claim();
  hasStarted = core.resident;
  if (hasStarted) start(features);
  const startsLate = core.resident && options.lazy;
  const late = startsLate
    ? setTimeout(() => track(loadFeatures()).catch(noteFailedStart), FEATURES_WAIT_MS)
    : undefined;
  let closed: Promise<void> | undefined;
  return {
    home: core.home,
    log: core.log,
    core,
    call: (method, params) => track(dispatch(method, params)) as never,
    subscribe: (listener) => core.events.subscribe(listener),
    close() {
      closed ??= (async () => {
        clearTimeout(late);
        closing.abort(new GatewayError("cancelled", "Tidemark is closing."));
        await Promise.allSettled([...running, core.queues.drained()]);
        await Promise.allSettled(features.map((feature) => feature.close?.()));
        await base.close();
      })();
      return closed;
    },
  };
}

/** Where an error came from, without its message, which might quote a transcript. */
function listStackFrames(error: unknown): string | undefined {
  const frames = error instanceof Error ? error.stack?.match(/^ +at .+/gm) : undefined;
  return frames?.slice(0, 6).join("\n");
}

function checkParams(methods: Served["methods"], method: string, params: unknown): unknown {
  if (!Object.hasOwn(methods, method)) throw new GatewayError("invalid", `There is no method ${method}.`);
  const checked = (methods[method] as MethodDeclaration).params.safeParse(params ?? {});
  if (!checked.success) throw new GatewayError("invalid", describeIssues(checked.error));
  return checked.data;
}
