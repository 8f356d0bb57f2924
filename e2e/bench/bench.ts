import type { PeerVersion } from "../interop/install.ts";
import type { ModelServer } from "../support/model-server.ts";
import type { Report } from "./report.ts";

/** What each section is given. */
export interface Bench {
  report: Report;
  model: ModelServer;
  /** Empty when Tidemark runs alone. */
  peers: readonly PeerVersion[];
  /** Paths of data and of a model that the repository does not hold. */
  inputs: { memorycode?: string; "real-chat"?: string; gguf?: string; rows?: string };
  /** The share of its full size at which the agents, usage and scaling sections run. */
  scale: number;
  /** Removed after the run. */
  scratch: string;
  /** Each peer's time from start to first list, once the store section has taken it. */
  starts?: Record<string, number>;
}
