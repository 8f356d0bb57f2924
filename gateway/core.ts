import type { HomeConfig } from "./config/config.ts";
import type { Handlers, MethodName } from "./contract/gateway.ts";
import type { Ownership } from "./home/ownership.ts";
import type { SessionWriter } from "./home/store/writer.ts";
import type { Trust } from "./home/trust.ts";
import type { Activities } from "./host/activities.ts";
import type { Events } from "./host/events.ts";
import type { Log } from "./host/log.ts";
import type { UserFolders } from "./host/user-folders.ts";
import type { Models } from "./models/types.ts";
import type { Additions } from "./protect/additions.ts";
import type { SessionDirectory } from "./sessions/directory.ts";
import type { SessionQueues } from "./sessions/queues.ts";
import type { FileSources } from "./sources/openclaw/file-sources.ts";
import type { Tokenizer } from "./tokens/counter.ts";
import type { ContextMeter } from "./views/context/meter.ts";
import type { Recounts } from "./views/context/recounts.ts";
import type { ContextViews } from "./views/context/views.ts";
import type { SessionListing } from "./views/list/listing.ts";
import type { UsageIndex } from "./views/usage/usage-index.ts";

export interface GatewayOptions {
  home: string;
  /** Makes the home now if it does not exist. Otherwise it is made by the first write. */
  create?: boolean;
  /** One `sessions.json` to work on, in place of the home's. */
  store?: string;
  /** Stays open, and so watches the home and runs its schedules. */
  resident?: boolean;
  /** Shows other programs' sessions beside the home's. */
  withPrograms?: boolean;
  /** Loads the features only when a call needs them or, if it is resident, a moment after opening. */
  lazy?: boolean;
  /** Asked while another process owns the home; true ends the wait with `busy`. */
  yieldTo?: () => Promise<boolean>;
  env?: NodeJS.ProcessEnv;
  now?: () => number;
  /** Lets several gateways share one tokenizer, which is slow to load. Whoever gives it closes it. */
  counter?: Tokenizer;
}

/** What views build on. Nothing here writes a session. */
export interface ReadOnlyCore {
  /** Its real path. */
  home: string;
  env: NodeJS.ProcessEnv;
  folders: UserFolders;
  now: () => number;
  resident: boolean;
  /** Aborted when the gateway closes. */
  closing: AbortSignal;
  config: HomeConfig;
  log: Log;
  events: Events;
  activities: Activities;
  sessions: SessionDirectory;
  listing: SessionListing;
  meter: ContextMeter;
  contexts: ContextViews;
  additions: Additions;
  recounts: Recounts;
  models: Models;
  usage: UsageIndex;
}

/** With what it takes to write the open home. */
export interface Core extends ReadOnlyCore {
  trust: Trust;
  ownership: Ownership;
  files: FileSources;
  writer: SessionWriter;
  queues: SessionQueues;
}

/** A feature names the methods that it serves, so that one which nothing serves is a type error. */
export interface Feature<Served extends MethodName = never> {
  handlers: Pick<Handlers, Served>;
  /** Called in a resident gateway only, and not waited for. */
  start?(): Promise<void>;
  close?(): Promise<void>;
}
