import { GatewayError } from "../../contract/errors.ts";
import { ACTIONS, type Action, type HomeStatus, type Unavailable } from "../../contract/home.ts";
import type { OpenClawStatus } from "../../contract/openclaw.ts";

/** What OpenClaw's gateway does for us. */
const ROUTED: readonly Action[] = ["organise", "send", "reset", "compact"];

const CONTINUE = "Continue in Tidemark for that.";
const OWN_ONLY: Partial<Record<Action, string>> = {
  preview: `OpenClaw writes its summaries in one step, with no preview. ${CONTINUE}`,
  undo: `OpenClaw's gateway cannot undo a compaction. ${CONTINUE}`,
  pinMessage: "Nothing can be kept on a remote gateway. Run Tidemark on its machine, or Continue in Tidemark.",
  branch: `OpenClaw holds this session. ${CONTINUE}`,
  import: "OpenClaw holds this data folder's sessions. Open Tidemark's data folder to import there.",
  delete: "Delete it in OpenClaw, which holds it.",
  maintain: "OpenClaw cleans up this data folder itself.",
  automate: "OpenClaw runs this data folder's schedules and webhooks.",
  configure: "OpenClaw's settings apply while it runs the sessions. Change them in its openclaw.json.",
};

/** Whether OpenClaw, and not Tidemark, is the one that may change the sessions. */
export function isOpenClaws({ reads, running }: OpenClawStatus): boolean {
  return running || reads !== "files";
}

/** Why an action is not possible in a home that is OpenClaw's, even with its gateway connected. */
function lastingObstacle(action: Action, { running, reads }: OpenClawStatus): string | undefined {
  if (action === "pinMessage" && reads !== "remote") return undefined;
  if (!ROUTED.includes(action)) return action === "configure" && !running ? undefined : OWN_ONLY[action];
  return running ? undefined : "Only OpenClaw writes its database. Start it first.";
}

export function requirePossible(action: Action, status: OpenClawStatus): void {
  const obstacle = lastingObstacle(action, status);
  if (obstacle) throw new GatewayError("read-only", obstacle);
}

/**
 * Who writes a home that is OpenClaw's, and what cannot be done there. A command connects when it needs to, so
 * `onDemand` counts as connected.
 */
export function describeAuthority(
  status: OpenClawStatus,
  onDemand: boolean,
  own: Unavailable,
): Pick<HomeStatus, "writer" | "unavailable"> {
  const isAttached = status.running && (onDemand || status.connection === "connected");
  const unavailable: Unavailable = {};
  // What the user keeps goes to our own folder, where the plugin reads it.
  const ofHome = { ...own, pinMessage: undefined };
  for (const action of ACTIONS) {
    const passing = ROUTED.includes(action) ? !isAttached && whyDetached(status) : ofHome[action];
    const reason = lastingObstacle(action, status) ?? passing;
    if (reason) unavailable[action] = reason;
  }
  return { writer: isAttached ? "openclaw" : "none", unavailable };
}

function whyDetached({ connection, problem }: OpenClawStatus): string {
  if (connection === "off") return "OpenClaw is running here. Connect to it first.";
  return problem ?? "Connecting to OpenClaw's gateway…";
}
