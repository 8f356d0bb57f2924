import { useGatewayPart } from "../data/queries.ts";
import { useSessionUnavailable } from "../data/session-abilities.ts";
import { useChatState } from "../data/use-chat-state.ts";
import { useOpenSession } from "../data/use-open-session.ts";
import { useSettings } from "../settings/use-setting.ts";
import { formatModel } from "../ui/format.ts";

export interface Summariser {
  name: string;
  /** One sentence on where the conversation is sent. */
  description: string;
  useModel: boolean;
}

export const OFFLINE_SUMMARY: Summariser = {
  name: "Tidemark, without a model",
  description: "Makes an offline summary. No model is called, and nothing is sent or spent.",
  useModel: false,
};

/** Who would write this session's summary. Unlike a plan, this reads no transcript. */
export function useSummariser(key: string): Summariser | undefined {
  const { session } = useOpenSession();
  const name =
    useGatewayPart("sources.list", {}, (all) => all.find(({ id }) => id === session?.source)?.name) ??
    "Its own program";
  const isOthersWork = useSessionUnavailable("preview", session) !== undefined;
  const values = useSettings()?.values;
  const sessionModel = useChatState(key, (state) => state.model).data;
  if (isOthersWork) return { name, description: `${name} summarises with its own model.`, useModel: true };
  if (!values || sessionModel === undefined) return undefined;
  const plugin = values["agents.defaults.compaction.provider"] as string | undefined;
  const model = (values["agents.defaults.compaction.model"] as string | undefined) || sessionModel;
  if (plugin) {
    const description = `Summarises with the plugin ${plugin}${model ? `, or else with ${model}` : ""}.`;
    return { name: plugin, description, useModel: true };
  }
  return model
    ? { name: formatModel(model), description: `Summarises with ${model}.`, useModel: true }
    : OFFLINE_SUMMARY;
}
