import { agentSettings } from "../config/agents.ts";
import type { Core } from "../core.ts";
import { asNumber } from "../json.ts";
import { modelOfRow } from "../store/row.ts";
import type { Session } from "./sources.ts";

/** For a session whose model nobody knows. */
export const ASSUMED_WINDOW = 200_000;

export interface SessionWindow {
  model?: string;
  window?: number;
}

/** The window of the model that a session's next turn would use; with none chosen, of the one that it last used. */
export async function windowOf(
  { models, config, home, ownership }: Pick<Core, "models" | "config" | "home" | "ownership">,
  session: Session | undefined,
  lastModel: string | undefined,
): Promise<SessionWindow> {
  const chosen = session && (models.chainFor(session.agentId, session.row)[0] ?? modelOfRow(session.row));
  const model = chosen ?? lastModel;
  const info = model ? await models.describe(model) : undefined;
  const recorded = asNumber(session?.row.contextTokens) || undefined;
  const isOfThisModel = session && [undefined, info?.ref, info?.id].includes(modelOfRow(session.row));
  // OpenClaw's row has the window that it ran this model with, which a plan or an account may set below the catalogue's.
  const prefersRow =
    info?.windowSource === "assumed" || (info?.windowSource === "catalogue" && isOfThisModel && !ownership.created());
  const window = prefersRow ? (recorded ?? info?.window) : (info?.window ?? recorded);
  const settings = config.forBrowsing();
  const cap = (session ? agentSettings(settings, home, session.agentId) : settings.agents.defaults).contextTokens;
  return { model, window: window && cap ? Math.min(window, cap) : (window ?? cap) };
}
