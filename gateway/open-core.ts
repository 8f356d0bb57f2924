import { HomeConfig } from "./config/config.ts";
import { GatewayError } from "./contract/errors.ts";
import type { modelMethods } from "./contract/models.ts";
import type { Core, Feature, GatewayOptions } from "./core.ts";
import { resolveRealPath } from "./files/paths.ts";
import { statIfPresent } from "./files/stamp.ts";
import { Ownership } from "./home/ownership.ts";
import { SessionWriter } from "./home/store/writer.ts";
import { Trust } from "./home/trust.ts";
import { Activities } from "./host/activities.ts";
import type { Events } from "./host/events.ts";
import { Log, logFile } from "./host/log.ts";
import { userFolders } from "./host/user-folders.ts";
import { createModels } from "./models/models.ts";
import { Additions } from "./protect/additions.ts";
import { SessionDirectory } from "./sessions/directory.ts";
import { SessionQueues } from "./sessions/queues.ts";
import { createListeners } from "./shared/listeners.ts";
import { FileSources } from "./sources/openclaw/file-sources.ts";
import { openClawFinder } from "./sources/openclaw/presence.ts";
import { type OpenClawOptions, type OpenClawSources, openClawSources } from "./sources/openclaw/sources.ts";
import { findDrivingRelease, readStatus } from "./sources/openclaw/status.ts";
import { ProgramSessions } from "./sources/program-sessions.ts";
import { PROGRAMS } from "./sources/programs.ts";
import { TokenCounter } from "./tokens/counter.ts";
import { ContextMeter } from "./views/context/meter.ts";
import { Recounts } from "./views/context/recounts.ts";
import { ContextViews } from "./views/context/views.ts";
import { SessionListing } from "./views/list/listing.ts";
import { UsageIndex } from "./views/usage/usage-index.ts";

export interface OpenedCore extends Required<Omit<Feature<keyof typeof modelMethods>, "start">> {
  core: Core;
  sources: OpenClawSources;
}

/** Puts a home's parts together. It reads nothing large and writes nothing. */
export function openCore(options: GatewayOptions & OpenClawOptions, closing: AbortSignal): OpenedCore {
  const { env = process.env, now = Date.now, resident = false, store, yieldTo } = options;
  const home = resolveRealPath(options.home);
  if (statIfPresent(home)?.isDirectory() === false)
    throw new GatewayError("invalid", `${home} is a file, not a data folder.`);
  const folders = userFolders(env);
  const config = new HomeConfig(home, env);
  const log = new Log(logFile(folders, home));
  const events: Events = createListeners();
  const trust = new Trust(folders, home);
  const ownership: Ownership = new Ownership({
    home,
    trust,
    yieldTo,
    onCreated: () => events.emit({ type: "home.changed" }),
    findOpenClaw: openClawFinder(home, config.basePath),
    storeFolders: () => (store ? [] : files.agentIds().map((id) => files.agent(id).folder)),
  });
  const files = new FileSources({
    home,
    config,
    store,
    now,
    claim: () => ownership.claim(),
    checkClaim: () => ownership.check(),
    onChange: (keys) => events.emit({ type: "sessions.changed", keys }),
  });
  const sources = openClawSources({ home, files, events, options });
  const programs = (options.withPrograms ? PROGRAMS : []).map(
    (program) => new ProgramSessions(program, { env, folders, events, log, now, closing, resident }),
  );
  const sessions = new SessionDirectory(sources, config, programs);
  const ownCounter = new TokenCounter();
  const meter = new ContextMeter(options.counter ?? ownCounter);
  const models = createModels({ home, config, folders, env, trust, emit: (event) => events.emit(event) });
  const findOpenClawRelease = async (): Promise<string | undefined> =>
    findDrivingRelease(await readStatus(sources, ownership, options.remote !== undefined), config.layers().base);
  const additions = new Additions();
  const contexts = new ContextViews({ home, config, models, ownership, meter, additions, now, findOpenClawRelease });
  const shared = { home, env, now, config, ownership, events, files, sessions };
  const usage = new UsageIndex({ home, folders, resident, closing, events, sessions, models }, store);
  const core: Core = {
    ...shared,
    folders,
    resident,
    closing,
    log,
    trust,
    models,
    activities: new Activities(events, now),
    listing: new SessionListing(sessions, config),
    writer: new SessionWriter(shared),
    queues: new SessionQueues(),
    meter,
    contexts,
    additions,
    usage,
    recounts: new Recounts({ sessions, contexts, config, events, closing }),
  };
  async function close(): Promise<void> {
    ownership.release();
    await Promise.all([ownCounter.close(), usage.close(), log.flush()]);
  }
  return { core, sources, handlers: models.handlers, close };
}
