import type { Core } from "../core.ts";
import { asNumber } from "../json.ts";
import { modelOfRow } from "../store/row.ts";
import type { Session } from "./sources.ts";

export interface SessionWindow {
  model?: string;
  window?: number;
}

/** The window of the model that a session's next turn would use; with none chosen, of the one that it last used. */
export async function windowOf(
  { models, config }: Pick<Core, "models" | "config">,
  session: Session | undefined,
  lastModel: string | undefined,
): Promise<SessionWindow> {
  const chosen = session && (models.chainFor(session.agentId, session.row)[0] ?? modelOfRow(session.row));
  const model = chosen ?? lastModel;
  const info = model ? await models.describe(model) : undefined;
  const known = info?.windowSource === "assumed" ? undefined : info?.window;
  const window = known ?? (asNumber(session?.row.contextTokens) || info?.window);
  const cap = config.forBrowsing().agents.defaults.contextTokens;
  return { model, window: window && cap ? Math.min(window, cap) : (window ?? cap) };
}
