import { z } from "zod";
import type { Schedule } from "./automation.ts";
import { identifier, method, noParams, returns, transcriptParams } from "./method.ts";

/** "refused": OpenClaw answered and said no. "reconnecting": the connection was lost, and is being tried again. */
export type OpenClawConnection = "off" | "connecting" | "connected" | "reconnecting" | "refused";

export interface OpenClawStatus {
  /** Where the sessions are read from. */
  reads: "files" | "database" | "remote";
  /** Whether an OpenClaw gateway runs on this home. */
  running: boolean;
  connection: OpenClawConnection;
  /** The gateway's version, once it has answered. */
  version?: string;
  /** Why the last attempt to connect failed, and what to do about it. */
  problem?: string;
  /** A token typed by the user could end the problem. */
  needsToken?: boolean;
}

/** A session that OpenClaw deleted, of which its database still holds the transcript. */
export interface DeletedSession {
  /** Opens the transcript in every method that reads one. */
  key: string;
  title: string;
  formerKey: string;
  deletedAt: number;
}

/** A job that OpenClaw schedules and runs itself. */
export interface OpenClawJob {
  id: string;
  name: string;
  enabled: boolean;
  /** Absent for one that an event starts. */
  schedule?: Schedule;
  nextRunAt?: number;
  lastStatus?: string;
}

export interface OpenClawJobs {
  jobs: OpenClawJob[];
  /** Why there may be more than these, and what to do about it. */
  problem?: string;
}

export const openclawMethods = {
  "openclaw.jobs": method(() => noParams, returns<OpenClawJobs>()),
  "openclaw.status": method(() => noParams, returns<OpenClawStatus>()),
  /** Attaches to the gateway on this home, now and whenever it runs again. The token defaults to the config's. */
  "openclaw.connect": method(
    () => z.strictObject({ token: z.string().trim().min(1).max(4096).optional() }),
    returns<OpenClawStatus>(),
  ),
  "openclaw.disconnect": method(() => noParams, returns<OpenClawStatus>()),
  /** Newest first. */
  "openclaw.deleted": method(() => noParams, returns<DeletedSession[]>()),
  /** Copies a session into Tidemark's own home. `newKey` defaults to a free one made from its title. */
  "openclaw.continue": method(
    () => transcriptParams.extend({ newKey: identifier.optional() }),
    returns<{ home: string; key: string }>(),
  ),
};

/** OpenClaw has compacted a session, at our request or by itself. */
export type OpenClawEvent = { type: "openclaw.compacted"; key: string };
