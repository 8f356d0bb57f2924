import type { z } from "zod";
import { type AttentionEvent, attentionMethods } from "./attention.ts";
import { type AutomationEvent, automationMethods } from "./automation.ts";
import { type ChatEvent, chatMethods } from "./chat.ts";
import { compactionMethods } from "./compaction.ts";
import { contextMethods } from "./context.ts";
import { handoffMethods } from "./handoff.ts";
import { type HomeEvent, homeMethods, watchMethods } from "./home.ts";
import { type LifecycleEvent, lifecycleMethods } from "./lifecycle.ts";
import { type MaintenanceEvent, maintenanceMethods } from "./maintenance.ts";
import type { HandlersOf, ResultOf } from "./method.ts";
import { type ModelEvent, modelMethods } from "./models.ts";
import { type OpenClawEvent, openclawMethods } from "./openclaw.ts";
import { type ProtectEvent, protectMethods } from "./protect.ts";
import { type RuleEvent, ruleMethods } from "./rules.ts";
import { type SearchEvent, searchMethods } from "./search.ts";
import { type SessionEvent, sessionMethods } from "./sessions.ts";
import { sourceMethods } from "./sources.ts";
import { type TranscriptEvent, transcriptMethods } from "./transcript.ts";
import { uploadMethods } from "./uploads.ts";
import { type UsageEvent, usageMethods } from "./usage.ts";

export const methods = {
  ...homeMethods,
  ...sessionMethods,
  ...sourceMethods,
  ...transcriptMethods,
  ...contextMethods,
  ...compactionMethods,
  ...ruleMethods,
  ...protectMethods,
  ...modelMethods,
  ...chatMethods,
  ...lifecycleMethods,
  ...automationMethods,
  ...maintenanceMethods,
  ...openclawMethods,
  ...searchMethods,
  ...usageMethods,
  ...attentionMethods,
  ...handoffMethods,
  ...watchMethods,
  ...uploadMethods,
};

export type MethodName = keyof typeof methods;
export type Params<Name extends MethodName> = z.input<(typeof methods)[Name]["params"]>;
export type Result<Name extends MethodName> = ResultOf<(typeof methods)[Name]>;
export type Handlers = HandlersOf<typeof methods>;

export type GatewayEvent =
  | HomeEvent
  | SessionEvent
  | TranscriptEvent
  | ModelEvent
  | ChatEvent
  | LifecycleEvent
  | AutomationEvent
  | MaintenanceEvent
  | OpenClawEvent
  | RuleEvent
  | ProtectEvent
  | UsageEvent
  | AttentionEvent
  | SearchEvent;

/** A gateway as its callers see it, in this process or across any transport. */
export interface GatewayClient {
  /** Rejects with a `GatewayError`. */
  call<Name extends MethodName>(method: Name, params: Params<Name>): Promise<Result<Name>>;
  /** Returns the function that unsubscribes. */
  subscribe(listener: (event: GatewayEvent) => void): () => void;
}
