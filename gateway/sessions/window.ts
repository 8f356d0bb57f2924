import { agentSettings } from "../config/agents.ts";
import type { Core } from "../core.ts";
import { modelOfRow } from "../home/store/row.ts";
import { asNumber } from "../shared/json.ts";
import type { Session } from "./sources.ts";

/** For a session whose model nobody knows. */
export const ASSUMED_WINDOW = 200_000;

export interface SessionWindow {
  model?: string;
  window?: number;
  /** Where the window is not known for certain: why, and what is shown instead. */
  windowNote?: string;
}

/** The window of the model that a session's next turn would use; with none chosen, of the one that it last used. */
export async function resolveWindow(
  { models, config, home, ownership }: Pick<Core, "models" | "config" | "home" | "ownership">,
  session: Session | undefined,
  lastModel: string | undefined,
): Promise<SessionWindow> {
  if (session && !session.agent.capabilities.ofHome)
    return findForeignWindow(models, lastModel, session.row.contextTokens);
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

/** For a session that the home's config does not apply to. A context that is larger than a guess proves it wrong. */
export async function findForeignWindow(
  models: Core["models"],
  model: string | undefined,
  stored: number | undefined,
  tokens = 0,
): Promise<SessionWindow> {
  if (stored) return { model, window: stored };
  const info = model ? await models.describe(model) : undefined;
  const lead = "This program does not record the size of its context window";
  return info?.windowSource === "catalogue" && tokens <= info.window
    ? { model, window: info.window, windowNote: `${lead}. This is the usual one for ${info.id}; yours may differ.` }
    : { model, windowNote: `${lead}, so how full it is cannot be said.` };
}
