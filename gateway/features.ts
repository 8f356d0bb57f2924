import { createCompaction } from "./compaction/feature.ts";
import { type Handlers, methods } from "./contract/gateway.ts";
import type { homeMethods } from "./contract/home.ts";
import type { modelMethods } from "./contract/models.ts";
import type { sessionMethods } from "./contract/sessions.ts";
import type { usageMethods } from "./contract/usage.ts";
import type { Core, Feature } from "./core.ts";
import { createAgent } from "./home/agent/feature.ts";
import { createAutomation } from "./home/automation/feature.ts";
import { createLifecycle } from "./home/lifecycle/feature.ts";
import { startFromHandoff } from "./home/lifecycle/take-over.ts";
import { createMaintenance } from "./home/maintenance/feature.ts";
import { watchHome } from "./home/watch.ts";
import { createProtection } from "./protect/feature.ts";
import { listProtectors } from "./protect/protectors.ts";
import { createRules } from "./rules/feature.ts";
import { createUploads } from "./server/uploads.ts";
import type { OpenHome } from "./sources/continue.ts";
import { openTranscriptFile } from "./sources/open-file.ts";
import { createOpenClaw } from "./sources/openclaw/feature.ts";
import type { OpenClawSources } from "./sources/openclaw/sources.ts";
import { programActor } from "./sources/program-actor.ts";
import { routeBySource } from "./sources/routing.ts";
import { createAttention } from "./views/attention/feature.ts";
import { contextHandlers } from "./views/context/handlers.ts";
import { handoffHandlers } from "./views/handoff/handlers.ts";
import { createSearch } from "./views/search/feature.ts";
import { transcriptHandlers } from "./views/transcript/handlers.ts";

/** The methods that need no feature. */
type BasicMethod =
  | keyof typeof homeMethods
  | keyof typeof sessionMethods
  | keyof typeof modelMethods
  | keyof typeof usageMethods
  | "sources.list"
  | "sources.set"
  | "openclaw.status"
  | "openclaw.connect"
  | "openclaw.disconnect";

interface FeatureParts {
  basic: Pick<Handlers, BasicMethod>;
  sources: OpenClawSources;
  store?: string;
  open: OpenHome;
}

/** Puts the features together on an open home, and gives a handler for every method: a missing one is a type error. */
export function createFeatures(
  core: Core,
  { basic, sources, store, open }: FeatureParts,
): { features: Feature[]; methods: typeof methods; handlers: Handlers } {
  const protection = createProtection({ ...core, protectors: listProtectors(core, sources) });
  const rules = createRules(core, openTranscriptFile);
  const { ruleService } = rules;
  const compaction = createCompaction(core, ruleService);
  const lifecycle = createLifecycle(core, { compaction, ruleService });
  const search = createSearch(core, store);
  const agent = createAgent(core, { compaction, lifecycle, search });
  const watcher = watchHome(core);
  const uploads = createUploads(core);
  const automation = createAutomation(core, { agent, lifecycle });
  const maintenance = createMaintenance(core);
  const openclaw = createOpenClaw(core, {
    sources,
    ruleService,
    statusNow: () => basic["openclaw.status"]({}),
    chats: agent.chats,
    receipts: agent.receipts,
    open,
  });
  const common = {
    ...basic,
    ...transcriptHandlers(core, ruleService),
    ...contextHandlers(core),
    ...handoffHandlers(core, ruleService),
    ...watcher.handlers,
    ...uploads.handlers,
    ...rules.handlers,
    ...protection.handlers,
    ...compaction.handlers,
    ...lifecycle.handlers,
    ...search.handlers,
    ...agent.handlers,
    ...automation.handlers,
    ...maintenance.handlers,
    ...openclaw.handlers,
  };
  const routed = routeBySource(common, [programActor(core), openclaw.actor]);
  // These two build on what the others answer.
  const attention = createAttention(core, routed);
  return {
    features: [
      watcher,
      uploads,
      rules,
      protection,
      compaction,
      lifecycle,
      search,
      agent,
      automation,
      maintenance,
      attention,
    ],
    methods,
    handlers: { ...routed, ...attention.handlers, "handoff.start": startFromHandoff(core, routed, open) },
  };
}
