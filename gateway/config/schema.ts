import { z } from "zod";
import {
  duration,
  flag,
  group,
  list,
  named,
  oneOf,
  ratio,
  retention,
  size,
  sizeLimit,
  text,
  wholeNumber,
} from "./values.ts";

// A schema is used a few times at most in one command, so compiling it costs more than it saves.
z.config({ jitless: true });

/** Every key that we honour, with its default. Other keys are ignored. Durations come out in ms, sizes in bytes. */

const compaction = group({
  enabled: flag.default(true),
  mode: oneOf("default", "safeguard").default("default"),
  provider: text.optional(),
  model: text.optional(),
  reserveTokens: wholeNumber().default(16_384),
  reserveTokensFloor: wholeNumber().default(20_000),
  // No default here: whether it is set decides if a manual compaction keeps a tail.
  keepRecentTokens: wholeNumber().optional(),
  customInstructions: text.optional(),
  identifierPolicy: oneOf("strict", "off", "custom").default("strict"),
  identifierInstructions: text.optional(),
  recentTurnsPreserve: wholeNumber(0, 12).default(3),
  qualityGuard: group({ enabled: flag.default(true), maxRetries: wholeNumber().default(1) }).prefault({}),
  midTurnPrecheck: group({ enabled: flag.default(true) }).prefault({}),
  truncateAfterCompaction: flag.default(false),
  maxActiveTranscriptBytes: size.optional(),
  notifyUser: flag.default(false),
  postCompactionSections: list(text).default([]),
  timeoutSeconds: wholeNumber(1).default(180),
  memoryFlush: group({
    enabled: flag.default(true),
    softThresholdTokens: wholeNumber().default(4000),
    model: text.optional(),
    prompt: text.optional(),
    systemPrompt: text.optional(),
  }).prefault({}),
});

const contextPruning = group({
  mode: oneOf("off", "cache-ttl").default("off"),
  ttl: duration("m").prefault("5m"),
  keepLastAssistants: wholeNumber().default(3),
  softTrimRatio: ratio.default(0.3),
  hardClearRatio: ratio.default(0.5),
  minPrunableToolChars: wholeNumber().default(50_000),
  tools: group({ allow: list(text).default([]), deny: list(text).default([]) }).prefault({}),
  softTrim: group({
    maxChars: wholeNumber().default(4000),
    headChars: wholeNumber().default(1500),
    tailChars: wholeNumber().default(1500),
  }).prefault({}),
  hardClear: group({ enabled: flag.default(true), placeholder: text.optional() }).prefault({}),
});

const modelChoice = z.union(
  [text, group({ primary: text.optional(), fallbacks: list(text).optional() })],
  '"provider/id", or an object with primary and fallbacks',
);

const agentSettings = {
  workspace: text.optional(),
  contextTokens: wholeNumber(1).optional(),
  models: named(group({ alias: text.optional() })).optional(),
  model: modelChoice.optional(),
  sandbox: group({ workspaceAccess: oneOf("rw", "ro", "none").optional() }).optional(),
  heartbeat: group({ every: duration("m").optional(), prompt: text.optional() }).optional(),
};

/** OpenRouter lists a price that varies as a negative one. */
const price = z
  .number("a price per million tokens")
  .transform((dollars) => Math.max(0, dollars))
  .optional();
const tokens = z.number("a number above 0").positive("a number above 0").transform(Math.ceil).optional();
const endpoint = {
  api: text.optional(),
  baseUrl: text.optional(),
  input: list(text).optional(),
  headers: named(z.unknown()).optional(),
  contextWindow: tokens,
  contextTokens: wholeNumber(1).optional(),
  maxTokens: tokens,
};
const secret = z.union([text, named(z.unknown())], "text, or a reference to a secret");

const provider = group({
  ...endpoint,
  apiKey: secret.optional(),
  authHeader: flag.optional(),
  timeoutSeconds: wholeNumber(1).optional(),
  models: list(
    group({
      ...endpoint,
      id: text,
      name: text.optional(),
      reasoning: flag.optional(),
      params: group({ num_ctx: z.unknown().optional() }).optional(),
      cost: group({ input: price, output: price, cacheRead: price, cacheWrite: price }).optional(),
      compat: named(z.unknown()).optional(),
    }),
  ).default([]),
});

const reset = group({
  mode: oneOf("daily", "idle", "none").optional(),
  atHour: wholeNumber(0, 23).optional(),
  idleMinutes: wholeNumber().optional(),
});
const allowOrDeny = oneOf("allow", "deny");

const session = group({
  store: text.optional(),
  mainKey: text.default("main"),
  dmScope: oneOf("main", "per-peer", "per-channel-peer", "per-account-channel-peer").default("main"),
  identityLinks: named(list(text)).default({}),
  idleMinutes: wholeNumber().optional(),
  reset: reset.optional(),
  resetByType: named(reset).default({}),
  resetByChannel: named(reset).default({}),
  sendPolicy: group({
    default: allowOrDeny.default("allow"),
    rules: list(
      group({
        action: allowOrDeny,
        match: group({
          channel: text.optional(),
          chatType: text.optional(),
          keyPrefix: text.optional(),
          rawKeyPrefix: text.optional(),
        }).prefault({}),
      }),
    ).default([]),
  }).prefault({}),
  writeLock: group({
    acquireTimeoutMs: wholeNumber(1).default(60_000),
    staleMs: wholeNumber(1).default(1_800_000),
    maxHoldMs: wholeNumber(1).default(300_000),
  }).prefault({}),
  maintenance: group({
    mode: oneOf("enforce", "warn").default("enforce"),
    pruneAfter: duration("d").prefault("30d"),
    maxEntries: wholeNumber(1).default(500),
    resetArchiveRetention: retention("d").optional(),
    maxDiskBytes: sizeLimit.optional(),
    highWaterBytes: size.optional(),
  }).prefault({}),
});

export const configSchema = group({
  agents: group({
    defaults: group({
      ...agentSettings,
      systemAgent: group({ agentId: text.optional() }).optional(),
      compaction: compaction.prefault({}),
      contextPruning: contextPruning.prefault({}),
    }).prefault({}),
    list: list(group({ ...agentSettings, id: text, default: flag.optional() })).default([]),
  }).prefault({}),
  auth: group({ profiles: named(group({ provider: text.optional(), mode: text.optional() })).default({}) }).prefault(
    {},
  ),
  models: group({ providers: named(provider).default({}) }).prefault({}),
  session: session.prefault({}),
  cron: group({
    enabled: flag.default(true),
    sessionRetention: retention("h").prefault("24h"),
    runLog: group({ keepLines: wholeNumber(1).default(2000), maxBytes: size.optional() }).prefault({}),
  }).prefault({}),
  hooks: group({
    enabled: flag.default(false),
    token: secret.optional(),
    port: wholeNumber(0, 65_535).optional(),
  }).prefault({}),
  gateway: group({
    port: wholeNumber(1, 65_535).optional(),
    tls: group({ enabled: flag.optional(), certPath: text.optional() }).optional(),
    auth: group({ mode: text.optional(), token: secret.optional(), password: secret.optional() }).prefault({}),
  }).prefault({}),
  plugins: group({ modules: list(text).default([]) }).prefault({}),
});

export type Config = z.output<typeof configSchema>;
export type CompactionConfig = Config["agents"]["defaults"]["compaction"];
export type ProviderConfig = z.output<typeof provider>;
